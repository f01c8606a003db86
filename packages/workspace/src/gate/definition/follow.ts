import { posix } from 'node:path';
import { optionsBefore, readArguments } from './arguments.ts';
import { followPackageManager, followScripts, followTaskRunner } from './package-scripts.ts';
import type { Reach } from './reach.ts';
import { followRecipes } from './recipes.ts';
import { type Call, callsOf } from './shell.ts';
import { TOOLS, useTool } from './tools.ts';

type Follower = (call: Call, reach: Reach, program: string) => Promise<void>;

const WRAPPER_OPTIONS = '-u|-n|-p|-e|-C|--package|--with|--extra|--group|--python|--project|--directory|--reporter';
const CONFIG_OPTIONS = '-c|-p|--config|--config-file|--project|--rcfile|--ignore-path|--settings';
const PRELOAD_OPTIONS = '-r|--require|--import|--loader|--env-file';

const FOLLOWERS: [program: RegExp, follow: Follower][] = [
  [/^(env|cross-env|dotenv|command|exec|time|timeout|nice|nohup|xvfb-run|p?npx|bunx|uvx|c8|nyc)$/, followWrapped],
  [/^(uv|poetry|pipenv|pdm|hatch|rye|pipx|bundle)$/, followWrapped],
  [/^((ba|da|z|k)?sh|source|\.)$/, followShell],
  [/^(python[\d.]*|py|coverage|node|tsx|ts-node|ruby|perl|php)$/, followInterpreter],
  [/^(npm|pnpm|yarn|bun)$/, (call, reach) => followPackageManager(call, reach, followCall)],
  [/^(turbo|nx|lerna|npm-run-all|run-[sp]|concurrently)$/, followTaskRunner],
  [/^(g?make|just)$/, followRecipes],
];

export async function followLine(line: string, dir: string, reach: Reach, script?: string): Promise<void> {
  for (const call of callsOf(line, dir, script)) await followCall(call, reach);
}

async function followCall({ words: [path = '', ...args], dir }: Call, reach: Reach): Promise<void> {
  if (path.includes('/')) await followFile(posix.resolve(dir, path), dir, reach);
  const program = posix.basename(path).replace(/(@.*|\.[cm]?js)$/, '');
  const follow = FOLLOWERS.find(([name]) => name.test(program))?.[1];
  await follow?.({ words: [program, ...args], dir }, reach, program);
  if (!TOOLS.has(program)) return;
  useTool(program, dir, reach);
  if (follow) return;
  const named = readArguments(args, CONFIG_OPTIONS).values(CONFIG_OPTIONS);
  for (const file of named) reach.files.add(posix.resolve(dir, file));
}

async function followFile(file: string, dir: string, reach: Reach, isShell?: boolean): Promise<void> {
  if (/\/(node_modules|\.?venv)\/|[$*]/.test(file)) return;
  reach.files.add(file);
  if (/\/(mvnw|gradlew)$/.test(file)) return;
  const text = (await reach.read(file)) ?? '';
  if (isShell ?? !/^#!(?!.*sh\b)|\0/.test(text)) return reach.run(text, dir, file);
  // Other languages are not parsed: a tool that they name is taken to be run.
  for (const [, name = ''] of text.matchAll(/(?:['"`]|^import )([\w-]+)/gm)) useTool(name, dir, reach);
}

async function followWrapped({ words, dir }: Call, reach: Reach): Promise<void> {
  let { rest, values } = optionsBefore(words.slice(1), WRAPPER_OPTIONS);
  for (;;) {
    dir = posix.resolve(dir, ...values('-C|--directory'));
    if (!/^(run|exec|tool|[\d.]+[smh]?|\w+=.*)$/.test(rest[0] ?? '')) break;
    ({ rest, values } = optionsBefore(rest.slice(1), WRAPPER_OPTIONS));
  }
  const isPython = rest[0]?.endsWith('.py') || values('-m').length > 0;
  await followCall({ words: isPython ? ['python', ...values('-m').map(() => '-m'), ...rest] : rest, dir }, reach);
}

async function followShell({ words, dir }: Call, reach: Reach): Promise<void> {
  const { rest } = optionsBefore(words.slice(1), '-o|-eo|-euo|-euxo');
  if (rest[0] === undefined) return;
  if (words.slice(0, -rest.length).some((word) => /^-[a-z]*c[a-z]*$/.test(word))) await reach.run(rest[0], dir);
  else await followFile(posix.resolve(dir, rest[0]), dir, reach, true);
}

async function followInterpreter({ words, dir }: Call, reach: Reach): Promise<void> {
  const args = words.slice(words[1] === 'run' ? 2 : 1);
  const { rest, values } = optionsBefore(args, `${PRELOAD_OPTIONS}|-W|-X|--source|--test-reporter|--tsconfig`);
  const [first] = rest;
  for (const file of values(PRELOAD_OPTIONS)) reach.files.add(posix.resolve(dir, file));
  if (first === undefined || values('--test|--check|-c|-e|-p|--eval').length > 0) return;
  if (values('--run').length > 0) return followScripts([first], dir, reach);
  if (values('-m').length === 0) {
    const file = posix.resolve(dir, first);
    return file.includes('/node_modules/')
      ? followCall({ words: rest, dir }, reach)
      : followFile(file, dir, reach, false);
  }
  if (!TOOLS.has(first)) return;
  for (const shadow of [`${first}.py`, `${first}/__init__.py`, `${first}/__main__.py`]) {
    if (reach.changed.get(posix.join(dir, shadow))?.isNew) reach.files.add(posix.join(dir, shadow));
  }
  await followCall({ words: rest, dir }, reach);
}
