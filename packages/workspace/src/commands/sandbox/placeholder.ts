import { readFileSync } from 'node:fs';
import { onDisk } from '../../disk/encoding.ts';
import { entryAt } from '../../disk/entries.ts';

/** What a command reads in place of a hidden file. Programs that load `.env` would fail on an unreadable one. */
export const PLACEHOLDER = "# Cadre's sandbox hides this file from commands.\n";

export function isPlaceholder(directory: string, path: string): boolean {
  const entry = entryAt(directory, path);
  const isAsLong = entry?.isFile() === true && Number(entry.size) === PLACEHOLDER.length;
  return isAsLong && readFileSync(onDisk(directory, path), 'utf8') === PLACEHOLDER;
}
