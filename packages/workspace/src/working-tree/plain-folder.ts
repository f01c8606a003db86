import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { decodeFields, onDisk } from '../disk/encoding.ts';
import { statOf } from '../disk/entries.ts';
import type { Git } from '../git/git.ts';

const MOST_FILES = 100_000;
const MOST_GB = 2;
/** What a project in git would ignore. */
const NEVER_WORK = [
  'node_modules',
  '.venv',
  'venv',
  '__pycache__',
  '*.egg-info',
  '.*_cache',
  '/target',
  '.gradle',
  '.DS_Store',
];

/** Stays the same when the folder is renamed. */
export function identityOfFolder(folder: string): string {
  const { dev, ino, birthtimeMs } = statSync(folder);
  return `${dev} ${ino} ${birthtimeMs}`;
}

/** Makes git's directory a repository that stands in for the one that a folder lacks. */
export async function createPrivateRepository(git: Git): Promise<void> {
  mkdirSync(join(git.directory, 'info'), { recursive: true });
  writeFileSync(join(git.directory, 'info', 'exclude'), `${NEVER_WORK.join('\n')}\n`);

  await git.text(['init', '--quiet', '--bare', '--template=']);
}

/** Every file is copied into the private repository, which a folder of downloads or photos would not bear. */
export async function requireModestSize(git: Git): Promise<void> {
  const maxBytes = MOST_FILES * 200;
  const listed = await git.bytes(['ls-files', '-z', '--others', '--exclude-standard'], { maxBytes });
  const paths = decodeFields(listed);
  const bytes = (): number =>
    paths.reduce((sum, path) => sum + Number(statOf(onDisk(git.directory, path))?.size ?? 0), 0);
  if (listed.length <= maxBytes && paths.length <= MOST_FILES && bytes() <= MOST_GB * 2 ** 30) return;
  throw new CadreError(
    'workspace-error',
    `${git.directory} is no git repository, and holds over ${MOST_FILES} files or ${MOST_GB} GB. \
Work in a folder inside it, or list the large parts in a .gitignore.`,
  );
}
