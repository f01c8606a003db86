import { stripVTControlCharacters } from 'node:util';
import { plain } from './visible.ts';

const MAX_LENGTH = 12_000;
const MAX_LINE = 1000;
const MAX_LINES = 2000;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z ?/;

/** The end of a log up to its last error, since only tidying up follows that. */
export function usefulEndOf(log: string): string {
  const lines = log.split(/\r?\n/);
  const end = lines.findLastIndex((line) => line.includes('##[error]')) + 1 || lines.length;
  const text = lines
    .slice(Math.max(0, end - MAX_LINES), end)
    .flatMap(cleaned)
    .join('\n')
    .trim();
  return text.length > MAX_LENGTH ? `…${text.slice(text.indexOf('\n', text.length - MAX_LENGTH + 1))}` : text;
}

function cleaned(line: string): string[] {
  // A progress bar draws over itself.
  const drawn = line.split('\r').findLast(Boolean) ?? '';
  const text = plain(stripVTControlCharacters(drawn.slice(0, 4 * MAX_LINE))).replace(TIMESTAMP, '');
  if (/^(##\[endgroup\]|::endgroup::)/.test(text)) return [];
  return [
    text
      .replace(/^(##\[group\]|::group::)/, '')
      .slice(0, MAX_LINE)
      .toWellFormed()
      .trimEnd(),
  ];
}
