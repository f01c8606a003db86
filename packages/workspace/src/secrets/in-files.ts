import { isWorthMasking, privateKeyLines, secretsAmong } from './credentials.ts';

/** Loaders disagree on the syntax, and a line that is commented out may hold a live key, so this takes them all. */
const ASSIGNMENT = /([\w.-]{1,200})[ \t]*(?:=|:[ \t])[ \t]*(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|(\S+))/g;
const REST_OF_LINE = /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*([^\s"'#][^#\n]*)/gm;

/** Where the secret stands in the files that hold no assignments. */
const BARE: [name: RegExp, secret: RegExp][] = [
  [/^\.netrc$/, /\bpassword\s+(\S+)/g],
  [/^\.pgpass$/, /^(?:[^:\n]*:){4}(.+)/gm],
  [/^\.git-credentials$/, /:([^:/@\n]+)@/g],
  [/\.key$/, /^(\S+)\s*$/g],
];

/** The secrets in a `.env` or key file. */
export function secretsInFile(name: string, content: string): string[] {
  const text = content.trimStart().replaceAll('\r\n', '\n');
  const assigned = [...text.matchAll(ASSIGNMENT), ...text.matchAll(REST_OF_LINE)].flatMap(([, key = '', ...values]) => {
    const value = values.join('').trim();
    return [value, value.replace(/\\(["$\\])/g, '$1')].flatMap((each) => secretsAmong({ [key]: each }));
  });
  const bare = BARE.flatMap(([names, secret]) => (names.test(name) ? [...text.matchAll(secret)] : []));
  return [...privateKeyLines(text), ...assigned, ...bare.map(([, secret = '']) => secret).filter(isWorthMasking)];
}
