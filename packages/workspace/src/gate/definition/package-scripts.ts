import { posix } from 'node:path';
import { isRecord, parseJson } from '@cadre/protocol';
import { optionsBefore, readArguments } from './arguments.ts';
import { foldersUp, isAtOrBelow, type Reach } from './reach.ts';
import type { Call } from './shell.ts';
import { useTool } from './tools.ts';
import { listAt, valueAt } from './tree.ts';

const FOLDER_OPTIONS = '--prefix|-C|--dir|--cwd';
const FILTER_OPTIONS = '--filter|-F|--workspace|--scope';

export async function followPackageManager(
  { words: [manager, ...args], dir: start }: Call,
  reach: Reach,
  followCall: (call: Call, reach: Reach) => Promise<void>,
): Promise<void> {
  const filterOptions = manager === 'npm' ? `${FILTER_OPTIONS}|-w` : FILTER_OPTIONS;
  const valued = `${FOLDER_OPTIONS}|${filterOptions}|--loglevel|--reporter|--workspace-concurrency`;
  // Only npm takes options that follow the script's name for its own.
  const read = manager === 'npm' ? readArguments : optionsBefore;
  let rest = args;
  let dir = start;
  let isRecursive = false;
  const filters: string[] = [];
  const verbs: string[] = [];
  for (;;) {
    const options = read(rest, valued);
    for (const folder of options.values(FOLDER_OPTIONS)) dir = posix.resolve(start, folder);
    filters.push(...options.values(filterOptions));
    isRecursive ||= options.values('-r|--recursive|-ws|--ws|--workspaces').length > 0;
    rest = options.rest;
    if (!/^(run|run-script|exec|x|dlx|workspaces?|foreach)$/.test(rest[0] ?? '')) break;
    verbs.push(rest.shift() ?? '');
    if (verbs.at(-1) === 'workspace') filters.push(rest.shift() ?? '');
  }
  const [name] = rest;
  if (name === undefined) return;
  if (manager === 'bun' && name === 'test' && verbs.length === 0) return;
  const isEverywhere = isRecursive || verbs.includes('workspaces') || filters.length > 0;
  const script = verbs.length === 0 && name === 't' ? 'test' : name;
  for (const folder of isEverywhere ? await members(dir, filters, reach) : [dir]) {
    const isProgram = verbs.some((verb) => /^(exec|x|dlx)$/.test(verb));
    if (!isProgram) await followScripts([script], folder, reach);
    if (isProgram || manager !== 'npm') {
      const isFile = /\.[cm]?[jt]sx?$/.test(name);
      await followCall({ words: isFile ? ['node', ...rest] : rest, dir: folder }, reach);
    }
  }
}

export async function followTaskRunner({ words, dir }: Call, reach: Reach, runner: string): Promise<void> {
  const { operands, values } = readArguments(words.slice(1), `${FILTER_OPTIONS}|-t|--target|--targets`);
  if (runner === 'concurrently') {
    for (const line of operands) await reach.run(line.replace(/^(\w+):/, '$1 run '), dir);
    return;
  }
  if (!/^(turbo|nx|lerna)$/.test(runner)) return followScripts(operands, dir, reach);
  const asked = [...operands, ...values('-t|--target|--targets')].flatMap((task) => task.split(','));
  const tasks = new Set(asked.flatMap((task) => (runner === 'nx' ? [task, ...task.split(':')] : task)));
  const settings = await readJson(posix.join(dir, `${runner}.json`), reach);
  for (const task of tasks) {
    const needed = ['tasks', 'pipeline', 'targetDefaults'].flatMap((key) => listAt(settings, [key, task, 'dependsOn']));
    for (const other of needed) tasks.add(other.replace(/^(\^|.*#)/, ''));
  }
  for (const folder of await members(dir, values(FILTER_OPTIONS), reach))
    await followScripts([...tasks], folder, reach);
}

/** Each name may hold a `*`. */
export async function followScripts(names: string[], dir: string, reach: Reach): Promise<void> {
  const file = await reach.firstOf(foldersUp(dir).map((folder) => posix.join(folder, 'package.json')));
  if (!file) return;
  const scripts = valueAt(await readJson(file, reach), ['scripts']);
  const defined = Object.keys(isRecord(scripts) ? scripts : {});
  const reached = reach.scripts.get(file) ?? new Set();
  reach.scripts.set(file, reached);
  useTool('npm', posix.dirname(file), reach);
  for (const name of names) {
    const matching = name.includes('*') ? defined.filter((key) => key.startsWith(name.replace(/\*.*/, ''))) : [name];
    for (const script of matching.flatMap((key) => [`pre${key}`, key, `post${key}`])) {
      reached.add(script);
      const line = valueAt(scripts, [script]);
      if (typeof line === 'string') await reach.run(line, posix.dirname(file));
    }
  }
}

/** Folders cannot be listed, so these are the members that the workspace names outright or that the work touches. */
async function members(root: string, filters: string[], reach: Reach): Promise<string[]> {
  useTool('workspaces', root, reach, false);
  const manifest = await readJson(posix.join(root, 'package.json'), reach);
  const declared = [...listAt(manifest, ['workspaces']), ...listAt(manifest, ['workspaces', 'packages'])];
  const pnpm = declared.length > 0 ? '' : ((await reach.read(posix.join(root, 'pnpm-workspace.yaml'))) ?? '');
  declared.push(...Array.from(pnpm.matchAll(/^ *- +['"]?([^'"\s]+)/gm), ([, glob = '']) => glob));
  const globs = declared.filter((glob) => !glob.startsWith('!')).map((glob) => posix.resolve(root, glob));
  const { default: picomatch } = await import('picomatch');
  const isMember = picomatch(globs.length > 0 ? globs : `${root}/**`, { dot: true });
  const touched = [...reach.changed.keys()].flatMap((file) => foldersUp(posix.dirname(file)));
  const found: string[] = [];
  for (const dir of new Set([...globs.filter((glob) => !glob.includes('*')), ...touched])) {
    if (dir === root || !isAtOrBelow(dir, root) || !isMember(dir)) continue;
    const member = await readJson(posix.join(dir, 'package.json'), reach);
    const name = String(valueAt(member, ['name']));
    const selects = (filter: string): boolean =>
      /[*![{]|\.\.\./.test(filter) ||
      `/${name}`.endsWith(`/${filter}`) ||
      isAtOrBelow(dir, posix.resolve(root, filter));
    if (member && (filters.length === 0 || filters.some(selects))) found.push(dir);
  }
  return found;
}

async function readJson(file: string, reach: Reach): Promise<unknown> {
  const text = await reach.read(file);
  return text && (parseJson(text) ?? {});
}
