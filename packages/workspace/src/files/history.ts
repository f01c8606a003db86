import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileAt } from '../disk/entries.ts';
import { isSensitiveName } from '../disk/names.ts';
import { readBytes, unlessOutOfReach } from '../disk/system.ts';
import { filtersInCheckout, LIST_SETTINGS, pathFrom } from '../git/filters.ts';
import { gitCall } from '../git/git.ts';
import type { Boundary } from './boundary.ts';
import { listing, MOST_LISTED } from './listing.ts';
import { isBinary } from './read.ts';
import { records } from './records.ts';
import { refusal } from './refusal.ts';

const LONGEST_DIFF = 80_000;
const MOST_COMMITS = 50;
const MOST_NEW_SHOWN = 8;
const LONGEST_NEW = 6000;
/** Git refreshes no index, and takes no folder that an agent has made for a bare repository. */
const SETTINGS = [
  'color.status=false',
  'diff.autoRefreshIndex=false',
  'safe.bareRepository=explicit',
  'status.relativePaths=true',
];
const DIFF = ['diff', '--relative', '--no-color', '--no-ext-diff', '--no-textconv', '--submodule=short'];

/** Git's view of a workspace, for a model. */
export class History {
  readonly #boundary: Boundary;
  readonly #signal: AbortSignal;
  #filters: Promise<string[]> | undefined;

  constructor(boundary: Boundary, signal: AbortSignal) {
    this.#boundary = boundary;
    this.#signal = signal;
  }

  async status(): Promise<string> {
    const status = ['status', '--short', '--branch', '--untracked-files=normal', ...this.#submodules, '--', '.'];
    const lines = await this.#list(status, '\n', MOST_LISTED + 1);
    return lines.length > 1 ? listing(lines, 'Use git_diff with a path.') : `${lines[0]}\nNo changes.`;
  }

  async diff({ base, path }: { base?: string; path?: string }): Promise<string> {
    const scope = this.#pathspec(path);
    const revision = base ? await this.#checked(base) : ((await this.#commit('HEAD')) ?? (await this.#emptyTree()));
    const isVisible = await this.#boundary.visibility();
    const changed = await this.#list(
      [...DIFF, ...this.#submodules, '--name-only', '--no-renames', '-z', revision, '--', scope],
      '\0',
    );
    const withheld = changed.filter((name) => !isVisible(name) || isSensitiveName(basename(name)));
    const exclusions = withheld.map((name) => `:(exclude,literal)${name}`);
    const patch = await this.#patch([...DIFF, ...this.#submodules, revision, '--', scope, ...exclusions]);
    const others = ['ls-files', '--others', '--exclude-standard', '-z', '--', scope];
    const untracked = revision.includes('..') ? [] : (await this.#list(others, '\0')).filter(isVisible);
    const added = new Map(untracked.slice(0, MOST_NEW_SHOWN).flatMap((name) => this.#asAddition(name)));
    const notes = [
      ...added.values(),
      section('May have changed, but may hold secrets, so not shown', withheld.filter(isVisible)),
      section(
        'New and untracked, so not shown (use read_file)',
        untracked.filter((name) => !added.has(name)),
      ),
    ];
    const isKnown = !path || existsSync(this.#boundary.locate(path, 'read').source);
    return (
      [patch, ...notes].join('').trimEnd() || (isKnown ? 'No changes.' : `There is no ${path}. Give one path, or none.`)
    );
  }

  async log({ range, path, limit = MOST_COMMITS }: { range?: string; path?: string; limit?: number }): Promise<string> {
    const scope = this.#pathspec(path);
    const revision = range ? await this.#checked(range) : await this.#commit('HEAD');
    // At the top of a repository a path would leave out merges and empty commits.
    const isWhole = !path && (await this.#list(['rev-parse', '--show-prefix']))[0] === '';
    const format = ['--no-color', '--format=%h %as %an: %s', `--max-count=${Math.min(limit, MOST_COMMITS)}`];
    const lines = revision ? await this.#list(['log', ...format, revision, '--', ...(isWhole ? [] : [scope])]) : [];
    if (lines.length === MOST_COMMITS) lines.push(`[The latest ${MOST_COMMITS}. Give a range for older ones.]`);
    return lines.map((line) => line.slice(0, 300)).join('\n') || 'No commits.';
  }

  /** To look into a repository that an agent has made, git would start that repository's filters. */
  get #submodules(): string[] {
    return this.#boundary.options.original ? ['--ignore-submodules=dirty'] : [];
  }

  /** A small new text file, which git's diff leaves out. */
  #asAddition(name: string): [name: string, patch: string][] {
    const { root } = this.#boundary;
    const stats = fileAt(root, name);
    if (!stats?.isFile() || !stats.size || stats.size > LONGEST_NEW || isSensitiveName(basename(name))) return [];
    const bytes = unlessOutOfReach(() => readBytes(join(root, name), 0, LONGEST_NEW));
    if (!bytes || isBinary(bytes)) return [];
    return [[name, `--- /dev/null\n+++ b/${name}\n${bytes.toString().trimEnd().replace(/^/gm, '+')}\n`]];
  }

  #pathspec(path = '.'): string {
    return `:(literal)${this.#boundary.locate(path, 'read').relative}`;
  }

  /** Only commits pass: an option, or `HEAD:.env`, would get round what is withheld. */
  async #checked(range: string): Promise<string> {
    const dots = /\.{2,3}/.exec(range)?.[0];
    const commits: string[] = [];
    for (const name of dots ? range.split(dots, 2) : [range]) {
      const commit = await this.#commit(name.trim() || 'HEAD');
      if (!commit) throw refusal(`${name} is not a commit. Give a branch, tag or hash, or a range such as main..HEAD.`);
      commits.push(commit);
    }
    return commits.join(dots);
  }

  async #commit(name: string): Promise<string | undefined> {
    return (await this.#list(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]))[0];
  }

  async #emptyTree(): Promise<string> {
    return (await this.#list(['hash-object', '-t', 'tree', '/dev/null'])).join('');
  }

  async #patch(args: string[]): Promise<string> {
    let patch = '';
    for await (const line of this.#git(args, '\n')) {
      patch += `${line}\n`;
      if (patch.length > LONGEST_DIFF) return `${patch.slice(0, LONGEST_DIFF)}\n[Cut. Give a path for the rest.]\n`;
    }
    return patch;
  }

  async #list(args: string[], separator: '\n' | '\0' = '\n', most = Number.POSITIVE_INFINITY): Promise<string[]> {
    const list: string[] = [];
    for await (const record of this.#git(args, separator)) if (list.push(record) >= most) break;
    return list;
  }

  async *#git(args: string[], separator: '\n' | '\0'): AsyncGenerator<string> {
    this.#filters ??= this.#redirectFilters();
    yield* this.#start(await this.#filters, args, separator);
  }

  async #redirectFilters(): Promise<string[]> {
    const { git } = this.#boundary.options;
    if (!git) return [];
    const listing: string[] = [];
    for await (const field of this.#start([], LIST_SETTINGS, '\0')) listing.push(field);
    return filtersInCheckout(listing, git.checkout);
  }

  #start(settings: string[], args: string[], separator: '\n' | '\0'): AsyncGenerator<string> {
    const { git, environment } = this.#boundary.options;
    const call = gitCall(environment(), [...SETTINGS, ...settings], args);
    // Left to search, git could find a repository that an agent has made, with settings of the agent's.
    const own = git && { GIT_DIR: git.folder, GIT_WORK_TREE: git.top, ...pathFrom(git.checkout, call.env) };
    const env = { ...call.env, ...own };
    return records('git', call.args, { cwd: this.#boundary.root, env, separator, signal: this.#signal });
  }
}

function section(title: string, paths: string[]): string {
  return paths.length > 0 ? `${title}:\n${listing(paths, 'Give a path for the rest.')}\n` : '';
}
