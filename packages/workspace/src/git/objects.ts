import { createHash, randomUUID } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { encodeName } from '../disk/encoding.ts';
import type { Git } from './git.ts';
import type { Difference } from './trees.ts';

export interface NewCommit {
  message: string;

  /** What differs from the commit before. */
  changes: readonly Difference[];
}

/** New commits, each on the one before, and the ref that is to name the last. */
export interface Row {
  ref: string;
  commits: NewCommit[];
}

export const CADRE = { name: 'Cadre', email: 'cadre@localhost' };

/**
 * Snapshots hold all of the user's untracked files, so their objects go to a store of Cadre's own. Only what is
 * published here enters the user's repository.
 */
export class Objects {
  /** Sees both stores, and writes to Cadre's. */
  readonly git: Git;
  /** Sees and writes the user's repository alone. */
  readonly published: Git;
  readonly #own: string;
  readonly #theirs: string;

  constructor(published: Git, theirs: string, own: string) {
    this.published = published;
    this.git = published.with({ GIT_OBJECT_DIRECTORY: own, GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(theirs) });
    this.#own = own;
    this.#theirs = theirs;
  }

  /**
   * Puts each row on `parent`, deletes the `outdated` refs, and returns the commits' trees. No file enters the
   * repository but those that the commits change.
   */
  async publish(rows: Row[], parent: string | undefined, outdated: string[]): Promise<string[]> {
    this.publishFiles(rows.flatMap(({ commits }) => commits).flatMap(({ changes }) => changes));
    const script = rows.flatMap(({ ref, commits }) => [
      `reset ${ref}`,
      ...(parent ? [`from ${parent}`] : []),
      ...commits.flatMap((commit) => commitLines(ref, commit)),
    ]);
    const input = Buffer.from(`${script.join('\n')}\n`);
    const listed = await this.published.text(['fast-import', '--quiet', '--force'], { input });
    await this.deleteRefs(outdated);
    return Array.from(listed.matchAll(/^040000 tree (\w+)/gm), ([, tree = '']) => tree);
  }

  publishFiles(changes: readonly Difference[]): void {
    for (const { after } of changes) if (after) this.#copy(after.id);
  }

  async deleteRefs(refs: string[]): Promise<void> {
    if (refs.length === 0) return;
    await this.published.text(['update-ref', '-z', '--stdin'], { input: refs.flatMap((ref) => [`delete ${ref}`, '']) });
  }

  /** A commit for one merge, in Cadre's store. A batch needs three for each piece, and git would take a process for each. */
  scratchCommit(tree: string, parent?: string): string {
    const who = `${CADRE.name} <${CADRE.email}> 0 +0000`;
    const head = [`tree ${tree}`, ...(parent ? [`parent ${parent}`] : []), `author ${who}`, `committer ${who}`];
    const body = `${head.join('\n')}\n\n${randomUUID()}\n`;
    const object = `commit ${body.length}\0${body}`;
    const id = createHash(hashOf(tree)).update(object).digest('hex');
    addObject(this.#own, id, (draft) => writeFileSync(draft, deflateSync(object)));
    return id;
  }

  /** An object that Cadre's store lacks is in the user's already. */
  #copy(id: string): void {
    const from = looseFile(this.#own, id);
    if (existsSync(from) && !existsSync(looseFile(this.#theirs, id)))
      addObject(this.#theirs, id, (draft) => copyFileSync(from, draft, constants.COPYFILE_FICLONE));
  }
}

/** The hash function of the repository that has this object. */
export function hashOf(id: string): 'sha1' | 'sha256' {
  return id.length > 40 ? 'sha256' : 'sha1';
}

function looseFile(store: string, id: string): string {
  return join(store, id.slice(0, 2), id.slice(2));
}

/** Git never sees it half written. */
function addObject(store: string, id: string, write: (draft: string) => void): void {
  const [draft, file] = [join(store, `tmp_obj_${id}`), looseFile(store, id)];
  const isNew = mkdirSync(dirname(file), { recursive: true }) !== undefined;
  // Others may write to a repository that is shared with them, whatever this user's umask is.
  if (isNew) chmodSync(dirname(file), statSync(store).mode);
  rmSync(draft, { force: true });
  write(draft);
  renameSync(draft, file);
}

function commitLines(ref: string, { message, changes }: NewCommit): string[] {
  return [
    `commit ${ref}`,
    `committer ${CADRE.name} <${CADRE.email}> ${Math.floor(Date.now() / 1000)} +0000`,
    `data ${Buffer.byteLength(message)}\n${message}`,
    // A file that stands where one of a path's folders should be gives way only to an addition.
    ...changes.flatMap(({ path, before, after }) =>
      before && !after ? `M ${before.mode} ${before.id} ${quoted(path)}` : [],
    ),
    // Deletions go first, because a deleted file may stand where a folder is needed.
    ...changes.flatMap(({ path, after }) => (after ? [] : `D ${quoted(path)}`)),
    ...changes.flatMap(({ path, after }) => (after ? `M ${after.mode} ${after.id} ${quoted(path)}` : [])),
    'ls ""',
    '',
  ];
}

/** As git quotes a path, which carries any byte. */
function quoted(path: string): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"${encodeName(path)
    .toString('latin1')
    .replace(/[^\w ./-]/g, octal)}"`;
}
