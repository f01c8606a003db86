import { messageOf } from '@cadre/protocol';
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type YAMLError,
} from 'yaml';
import type * as z from 'zod';
import type { Findings } from './findings.ts';
import { quote } from './nearest.ts';
import { labelOf, type Path, validate } from './validate.ts';

const MAX_DEPTH = 20;
const MAX_ALIASES = 100;
const QUOTE_IT = 'If it is meant as text, put the whole value in quotes.';

const CURES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_INDENT: 'Line up the entries of one level, and close every bracket.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
  BAD_SCALAR_START: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around text that holds ": ".',
  MISSING_CHAR: 'Check the quotes, brackets and colons here.',
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key is followed by ": ".',
};

export interface ParsedYaml {
  document: Document;
  /** Scalars stay text, so that `3.10` keeps its zero and each field decides what it holds. */
  value: unknown;
  problems: { line: number; message: string }[];
  lineOf(path: Path): number;
}

export function parseYaml(text: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: 'failsafe',
    // A key with nothing after it counts as left out, so only a written `null` lifts a limit.
    customTags: [{ tag: '!empty', default: true, test: /^$/, resolve: () => undefined }, 'null'],
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const problems: ParsedYaml['problems'] = [];
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const complain = (offset: number, message: string): void => void problems.push({ line: lineAt(offset), message });

  // Later syntax errors mostly follow from the first.
  const [error] = document.errors;
  if (error) complain(error.pos[0], describe(error, text.split('\n')[lineAt(error.pos[0]) - 1] ?? ''));
  else inspect(document, complain);
  const value = problems.length === 0 ? toValue(document, complain) : undefined;
  return { document, value, problems, lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? 0) };
}

/** Parses and checks one of Cadre's own files. Whatever is wrong becomes a mistake with its line. */
export function readYaml<Value>(
  file: string,
  yaml: ParsedYaml,
  schema: z.ZodType<Value>,
  findings: Findings,
): Value | undefined {
  const problems = [...yaml.problems];
  const complain = (path: Path, message: string): void =>
    void problems.push({ line: yaml.lineOf(path), message: `${labelOf(path) || 'The file'} ${message}` });
  const value = problems.length === 0 ? validate(schema, yaml.value ?? {}, complain) : undefined;
  for (const { line, message } of problems.sort((a, b) => a.line - b.line))
    findings.mistake(`${file}:${line}`, message);
  return value;
}

function describe({ code, message }: YAMLError, line: string): string {
  if (line.includes('\u00a0')) return 'This line has a no-break space, as text from a web page does. Type a plain one.';
  if (code === 'MULTIPLE_DOCS') return 'A second YAML document begins here. Remove the "---" line.';
  if (code === 'RESOURCE_EXHAUSTION') return `It is nested more than ${MAX_DEPTH} levels deep.`;
  return `This is not valid YAML: ${message.slice(0, 120)}. ${CURES[code] ?? QUOTE_IT}`;
}

/** Refuses what YAML allows but a reader would not expect, such as the `!` of `! grep x` vanishing as a tag. */
function inspect(document: Document, complain: (offset: number, message: string) => void): void {
  const anchors = new Set<string | undefined>();
  let aliases = 0;
  const walk = (node: unknown, depth: number): void => {
    if (!isNode(node)) return;
    const offset = node.range?.[0] ?? 0;
    if (depth > MAX_DEPTH) {
      complain(offset, `It is nested more than ${MAX_DEPTH} levels deep.`);
    } else if (isAlias(node)) {
      if (!anchors.has(node.source)) complain(offset, `A leading "*" refers to an anchor that is not set. ${QUOTE_IT}`);
      if (++aliases === MAX_ALIASES + 1) complain(offset, `It has more than ${MAX_ALIASES} aliases.`);
    } else {
      anchors.add(node.anchor);
      if (node.tag && !node.tag.endsWith(':str')) complain(offset, `A leading "!" makes a YAML tag. ${QUOTE_IT}`);
      if (isMap(node)) inspectKeys(node.items, complain);
      const children = isMap(node)
        ? node.items.flatMap(({ key, value }) => [key, value])
        : isSeq(node)
          ? node.items
          : [];
      for (const child of children) walk(child, depth + 1);
    }
  };
  walk(document.contents, 0);
}

function inspectKeys(pairs: { key: unknown }[], complain: (offset: number, message: string) => void): void {
  const seen = new Set<string>();
  for (const { key } of pairs) {
    const offset = (isNode(key) && key.range?.[0]) || 0;
    const name = isScalar(key) ? key.source : undefined;
    if (name === undefined || name === '__proto__') complain(offset, `This cannot be a key. ${QUOTE_IT}`);
    else if (seen.has(name)) complain(offset, `${quote(name)} is set twice. Merge the two, or remove one.`);
    else seen.add(name);
  }
}

function toValue(document: Document, complain: (offset: number, message: string) => void): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    complain(0, `Its aliases cannot be expanded: ${messageOf(error)}. Write the values out.`);
    return undefined;
  }
}

/** Where the deepest part of `path` that the file spells out begins. */
function offsetOf(node: unknown, [step, ...rest]: Path): number | undefined {
  if (step === undefined) return undefined;
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
  const child = isSeq(node) ? node.items[Number(step)] : pair?.value;
  const start = pair?.key ?? child;
  return offsetOf(child, rest) ?? (isNode(start) ? start.range?.[0] : undefined);
}
