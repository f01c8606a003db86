import { isSensitiveName } from '../disk/names.ts';
import { isWorthMasking, privateKeyLines, secretsAmong } from './credentials.ts';

/** Loaders disagree on the syntax, and a line that is commented out may hold a live key, so this takes them all. */
const ASSIGNMENT = /([\w.-]{1,200})(?:"[ \t]*:|[ \t]*(?:=|:[ \t]))[ \t]*(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|(\S+))/g;
const REST_OF_LINE = /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*([^\s"'#][^#\n]*)/gm;

/** Among other settings, these point at a secret, and masking them would spoil the files that name it too. */
const POINTER = /^keys?$|(name|ref|path|file|ur[il]|id|type)$/i;

/** Among other settings, a sentence, an expression or a plain name is none. */
const LIKE_A_KEY = /^(?=.*\d|\w{24})[^\s()[\]{}<>]+$/;

/** Where the secret stands in the files that hold no assignments. */
const BARE: [name: RegExp, secret: RegExp][] = [
  [/^\.netrc$/, /\bpassword\s+(\S+)/g],
  [/^\.pgpass$/, /^(?:[^:\n]*:){4}(.+)/gm],
  [/^\.git-credentials$/, /:([^:/@\n]+)@/g],
  [/\.key$/, /^(\S+)\s*$/g],
];

/** The secrets in a file of settings or keys. */
export function secretsInFile(name: string, content: string): string[] {
  const text = content.trimStart().replaceAll('\r\n', '\n');
  const assigned = [...text.matchAll(ASSIGNMENT), ...text.matchAll(REST_OF_LINE)].flatMap(([, key = '', ...values]) => {
    const value = values.join('').trim();
    const label = isSensitiveName(name) || (!POINTER.test(key) && LIKE_A_KEY.test(value)) ? key : '';
    return [value, value.replace(/\\(["$\\])/g, '$1')].flatMap((each) => secretsAmong({ [label]: each }));
  });
  const bare = BARE.flatMap(([names, secret]) => (names.test(name) ? [...text.matchAll(secret)] : []));
  return [...privateKeyLines(text), ...assigned, ...bare.map(([, secret = '']) => secret).filter(isWorthMasking)];
}
