import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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

/**
 * The commands in flight, for the process that comes after a crash. Each is a file named
 * `<owner>.<command id>` that holds the identity of the command's first process.
 */
export class Ledger {
  readonly #folder: string;
  #owner: string | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Called before the command starts, so that there is no moment at which it runs unrecorded. */
  open(): string {
    const id = randomBytes(6).toString('hex');
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.#fileOf(id), '');
    return id;
  }

  started(id: string, pid: number): void {
    // Appending, because truncating a file makes ext4 flush it.
    writeFileSync(this.#fileOf(id), identify(pid) ?? '', { flag: 'a' });
  }

  close(id: string): void {
    rmSync(this.#fileOf(id), { force: true });
  }

  async endOrphans(): Promise<void> {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    await Promise.all(names.map((name) => this.#endIfOrphaned(name)));
  }

  async #endIfOrphaned(name: string): Promise<void> {
    const [, owner, id] = /^(\d+-\w+)\.([0-9a-f]{12})$/.exec(name) ?? [];
    if (!owner || !id || livingPid(owner)) return;
    const file = join(this.#folder, name);
    // `a+` reads an entry that another process has just cleared as empty.
    await endTree(id, livingPid(readFileSync(file, { encoding: 'utf8', flag: 'a+' })));
    rmSync(file, { force: true });
  }

  #fileOf(id: string): string {
    this.#owner ??= identify(process.pid);
    return join(this.#folder, `${this.#owner}.${id}`);
  }
}
