import type { ResponseOf } from '@cadre/protocol';
import { shortCommit } from '../changes/change-state.ts';

export type BranchPage = ResponseOf<'GET /branches/:id'>;

/** A branch's base is another branch, or else a commit. */
export function nameOfBase(base: string): string {
  return /^[\da-f]{40,}$/.test(base) ? shortCommit(base) : base;
}
