import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPath } from '../disk/paths.ts';
import { removeTree } from '../disk/removal.ts';
import { readIfPresent } from '../disk/system.ts';
import { findProcess } from './processes.ts';
import { endTree } from './tree.ts';

/** A process id and its birth, fit for a file's name. Undefined when no such process lives. */
function identify(pid: number): string | undefined {
  const birth = findProcess(pid)?.birth;
  return birth && `${pid}-${birth.replace(/\W/g, '')}`;
}

function livingPid(identity: string): number | undefined {
  const pid = Number.parseInt(identity, 10);
  return pid > 1 && identify(pid) === identity ? pid : undefined;
}

/** `leader` is a command's first process, and `scratch` a folder to delete. */
type Kind = 'leader' | 'scratch';

/**
 * What this process has under way, for the one that comes after a crash. An entry is a file named
 * `<owner>.<id>` that lists what to end and what to remove.
 */
export class RunningCommands {
  readonly #folder: string;
  #owner: string | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Called before a command starts, so that there is no moment at which it runs unrecorded. */
  open(): string {
    const id = randomBytes(6).toString('hex');
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    appendFileSync(this.#fileOf(id), '');
    return id;
  }

  started(id: string, pid: number): void {
    this.#note(id, 'leader', identify(pid) ?? '');
  }

  /** Makes a private folder that lasts as long as the entry. */
  makeScratch(id: string, folder: string): void {
    this.#note(id, 'scratch', folder);
    mkdirSync(folder, { mode: 0o700 });
  }

  /** Does a job in a private folder of its own in `parent`. */
  async withScratch<Result>(parent: string, job: (folder: string) => Promise<Result>): Promise<Result> {
    const id = this.open();
    try {
      const folder = join(realPath(resolve(parent)), `trial-${id}`);
      this.makeScratch(id, folder);
      return await job(folder);
    } finally {
      await this.close(id);
    }
  }

  close(id: string): Promise<void> {
    return this.#clear(this.#fileOf(id));
  }

  async endOrphans(): Promise<void> {
    const orphans = this.#files().flatMap((file) => {
      const [, owner, id] = /\/(\d+-\w+)\.([0-9a-f]{12})$/.exec(file) ?? [];
      return owner && id && !livingPid(owner) ? { file, id } : [];
    });
    await Promise.all(orphans.map(({ file, id }) => endTree(id, livingPid(notesIn(file, 'leader').join()))));
    for (const { file } of orphans) await this.#clear(file);
  }

  async #clear(file: string): Promise<void> {
    await removeTree(...notesIn(file, 'scratch'));
    rmSync(file, { force: true });
  }

  #note(id: string, kind: Kind, value: string): void {
    appendFileSync(this.#fileOf(id), `${kind}:${value}\0`);
  }

  #files(): string[] {
    return existsSync(this.#folder) ? readdirSync(this.#folder).map((name) => join(this.#folder, name)) : [];
  }

  #fileOf(id: string): string {
    this.#owner ??= identify(process.pid);
    return join(this.#folder, `${this.#owner}.${id}`);
  }
}

/** A note that a crash cut short lacks its terminator, and is passed over. */
function notesIn(file: string, kind: Kind): string[] {
  const notes = readIfPresent(file).split('\0').slice(0, -1);
  return notes.filter((note) => note.startsWith(`${kind}:`)).map((note) => note.slice(kind.length + 1));
}
