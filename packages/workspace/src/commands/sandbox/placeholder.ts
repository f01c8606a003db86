import { createHash } from 'node:crypto';
import { hashOf } from '../../git/objects.ts';
import type { Entry } from '../../git/trees.ts';

/** What a command reads in place of a hidden file. Programs that load `.env` would fail on an unreadable one. */
export const PLACEHOLDER = "# Cadre's sandbox hides this file from commands.\n";

export function isPlaceholder({ id }: Entry): boolean {
  return id === createHash(hashOf(id)).update(`blob ${PLACEHOLDER.length}\0${PLACEHOLDER}`).digest('hex');
}
