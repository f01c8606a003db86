import { basename, join } from 'node:path';
import { isAmong } from '../disk/encoding.ts';
import { entryAt } from '../disk/entries.ts';
import { isSensitiveName, isTestKey, MAY_HOLD_SECRETS } from '../disk/names.ts';
import { isPublicPem } from '../disk/pem.ts';
import { survey } from '../disk/survey.ts';
import type { PathList } from '../git/path-list.ts';
import { isMadeByTools } from './kinds.ts';
import type { Slot } from './record.ts';

/** What a worktree has been given that may hold secrets. */
export interface SecretFiles {
  /** As they are in the checkout, among others. */
  suspects: string[];
  /** Those of its tree that commands cannot read. */
  hidden: string[];
  isOpenKey(path: string): boolean;
}

export async function findSecretFiles(slot: Slot, own: PathList, ignored: string[]): Promise<SecretFiles> {
  const { root } = slot.checkout;
  const inCheckout = (path: string): string => join(root, path);
  const folders = ignored.filter((path) => entryAt(root, path)?.isDirectory() && !isMadeByTools(root, path));
  const { sensitive, mixed } = await survey(folders.map(inCheckout));
  const inTree = own.matching(MAY_HOLD_SECRETS);
  const hidden = inTree.filter(
    (path) => isSensitiveName(basename(path)) && !isTestKey(path) && !isPublicPem(join(slot.directory, path)),
  );
  // A command cannot rename a hidden file, but can move its folder in among the tests.
  const hiddenNames = new Set([...hidden, ...ignored, ...sensitive].map((path) => basename(path)));
  const isNew = (path: string): boolean => !isAmong(path, slot.provided) && !hiddenNames.has(basename(path));
  return {
    suspects: [...[...inTree, ...ignored].map(inCheckout), ...sensitive, ...mixed],
    hidden,
    isOpenKey: (path) => isTestKey(path) && (own.has(path) || isNew(path)),
  };
}
