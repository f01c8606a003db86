/** A kind of passage that defines checks, in a file that is not parsed. */
interface Passage {
  shape: RegExp;
  /** Finds what identifies it. Text of the same shape in which this finds nothing defines no check. */
  name: RegExp;
  /** One that was removed goes back before this, or else at the end. */
  before?: string;
  /** One that matches this may be added. */
  harmless?: RegExp;
}

const BRACES = [1, 2, 3, 4, 5].reduce((inner) => `\\{(?:[^{}]|${inner})*\\}`, '\\{[^{}]*\\}');
const GRADLE_TASK = /(?:\w+Test|test|check)\b(?= *[{.])|tasks?\b[^{\n]*(?:[tT]est|[cC]heck)|gradle\.(?:startP|taskG)/;

export const CONFTEST: Passage[] = [
  {
    shape: /^(?:@.*\n(?:[ \t)].*\n)*)*\S.*\n(?:[ \t)\]#].*\n|\n)*/gm,
    name: /pytest_(?<=(?:def |^from .{1,200} import .{0,200}|^)pytest_)(?!plugins)\w+(?= *[(=,]| *$)|collect_ignore\w*/m,
  },
];

export const GRADLE: Passage[] = [
  { shape: new RegExp(`^[ \\t]*(?:${GRADLE_TASK.source})[^{\\n]*(?:${BRACES})?.*\\n`, 'gm'), name: /\S[^{=\n]*/ },
  { shape: /^include\b.*\n/gm, name: /.+/, harmless: /./ },
];

const POM: Passage[] = [
  {
    shape: /<plugin>[\s\S]*?<\/plugin>/g,
    name: /maven-(surefire|failsafe|checkstyle|enforcer)-plugin/,
    before: '</plugins>',
    harmless: /^(?![\s\S]*<(configuration|executions)>)/,
  },
  {
    shape: /<([\w.-]+)>[^<]*<\/\1>(?=(?:\s*<[\w.-]+(?:>[^<]*<\/[\w.-]+| ?\/)>)*\s*<\/properties>)/g,
    name: /^<(skip\w*|[\w.-]+\.skip\w*|maven\.test\.[\w.]+|(surefire|failsafe)\.(?!.*version)[\w.]+|(it\.)?test|testFailureIgnore|(excludedG|g)roups)>/,
    before: '</properties>',
  },
  { shape: /<module>[^<]*<\/module>/g, name: /.+/s, before: '</modules>', harmless: /./ },
];

export function iniSections(tools: Set<string>): Passage[] {
  const name = new RegExp(`^\\[(tool:)?(${[...tools].join('|')})\\b.*`);
  return [{ shape: /^\[.*\n(?:(?!\[).*\n)*/gm, name }];
}

export function restorePom(before: string, after: string): string | undefined {
  const [old = '', now = ''] = [before, after].map((text) => text.replace(/<!--[\s\S]*?(-->|$)/g, ''));
  if (!now.includes('</project>')) throw new SyntaxError('The project element is not closed.');
  return restorePassages(old, now, POM);
}

/** The new text with the old passages, or undefined if it has them already. */
export function restorePassages(before: string, after: string, kinds: Passage[]): string | undefined {
  const [old = '', now = ''] = [before, after].map((text) => text.replace(/(?<=[^\n])$/, '\n'));
  let text = now;
  for (const { shape, name, before: anchor, harmless } of kinds) {
    const waiting = (old.match(shape) ?? []).filter((passage) => name.test(passage));
    text = text.replace(shape, (passage) => {
      const id = name.exec(passage)?.[0];
      if (id === undefined) return passage;
      const at = waiting.findIndex((other) => name.exec(other)?.[0] === id);
      if (at < 0) return harmless?.test(passage) ? passage : '';
      const [former = ''] = waiting.splice(at, 1);
      return essence(former) === essence(passage) ? passage : former;
    });
    if (waiting.length === 0) continue;
    const at = anchor ? text.indexOf(anchor) : text.length;
    if (at < 0) return before;
    text = text.slice(0, at) + waiting.join('') + text.slice(at);
  }
  return text === now ? undefined : text;
}

function essence(passage: string): string {
  return passage
    .replace(/<version>[^<]*<\/version>|^#.*/gm, '')
    .replace(/\s+/g, ' ')
    .trim();
}
