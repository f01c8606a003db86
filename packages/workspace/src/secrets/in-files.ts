import { isSensitiveName } from '../disk/names.ts';
import { isWorthMasking, privateKeyLines, secretsAmong } from './credentials.ts';

/** Loaders disagree on the syntax, and a line that is commented out may hold a live key, so this takes them all. */
const ASSIGNMENT = /([\w.-]{1,200})(?:"[ \t]*:|[ \t]*(?:=|:[ \t]))[ \t]*(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|(\S+))/g;
const REST_OF_LINE = /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*([^\s"'#][^#\n]*)/gm;

/** Whatever is assigned to one of these is a secret, unless it is worked out from something else. */
const SURELY_SECRET =
  /(?<!existing_)(pass(word|wd|phrase)|secret(_id)?|token|(secret|api|private|access)_?key|webhook(_url)?)$/i;
const EXPRESSION = /[()[\]{}<>]|^[a-z_]+(\.[a-z_]+)+$/i;
const PLACEHOLDER = /^(\$\{|\{\{|<).*[}>]$/;

/** These point at a secret, and masking them would spoil the files that name it too. */
const POINTER = /(^|[_.-])(name|ref|path|file|ur[il]|id|type)$/i;
const LIKE_A_KEY = /^(?=.*\d|\w{24})[^\s()[\]{}<>]+$/;
const LIKE_A_LONG_KEY = /^[\w+/=]{24,}$/;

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
  const assigned = [...text.matchAll(ASSIGNMENT), ...text.matchAll(REST_OF_LINE)].flatMap(
    ([line, key = '', ...values]) => {
      const value = values.join('').trim();
      const words = key.replace(/(?<=[a-z])(?=[A-Z][a-z])/g, '_');
      const isQuoted = line.endsWith(`"${value}"`) || line.endsWith(`'${value}'`);
      const label = isSensitiveName(name) || isSecretSetting(words, value, isQuoted) ? words : '';
      return [value, value.replace(/\\(["$\\])/g, '$1')].flatMap((each) => secretsAmong({ [label]: each }));
    },
  );
  const bare = BARE.flatMap(([names, secret]) => (names.test(name) ? [...text.matchAll(secret)] : []));
  return [...privateKeyLines(text), ...assigned, ...bare.map(([, secret = '']) => secret).filter(isWorthMasking)];
}

/** Among other settings, a sentence, an expression or a plain name is none. */
function isSecretSetting(key: string, value: string, isQuoted: boolean): boolean {
  if (SURELY_SECRET.test(key)) return !/\s/.test(value) && !(isQuoted ? PLACEHOLDER : EXPRESSION).test(value);
  if (/^keys?$/i.test(key)) return LIKE_A_LONG_KEY.test(value);
  return !POINTER.test(key) && LIKE_A_KEY.test(value);
}
