import { hash } from 'node:crypto';

const WORD_JOINER = '\u2060';
const MENTION = /(?<![a-z\d])(@|&commat;|&#0*64;|&#x0*40;)(?=\S)/gi;
const COMMAND = /^([ \t]*)(?=\/\w)/gm;
const MARK = /\n<!-- cadre:[\da-f]+ -->\s*$/;
/** GitHub takes 65,536. */
const MAX_LENGTH = 60_000;

/** The same text to a reader, but one that pings nobody and commands no bot. */
export function inert(text: string): string {
  const quiet = text.replace(MENTION, `$1${WORD_JOINER}`).replace(COMMAND, `$1${WORD_JOINER}`);
  return quiet.length > MAX_LENGTH ? `${quiet.slice(0, MAX_LENGTH).toWellFormed()}…` : quiet;
}

export function markFor(key: string): string {
  return `<!-- cadre:${hash('sha256', key).slice(0, 24)} -->`;
}

/** It appears under the user's name, so it says who wrote it. */
export function signed(text: string, key: string): string {
  return `**Cadre:**\n\n${inert(text)}\n\n${markFor(key)}`;
}

/** The mark that ends one of Cadre's comments. One that is merely quoted does not count. */
export function markOn(text: string): string | undefined {
  return MARK.exec(text)?.[0].trim();
}
