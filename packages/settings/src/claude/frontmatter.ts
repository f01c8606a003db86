import { isRecord } from '@cadre/protocol';
import { parseYaml } from '../files/yaml.ts';

/** The keys that end a description which runs over several unquoted lines. */
const KNOWN_KEYS =
  'name description tools allowedtools disallowedtools model permissionmode maxturns skills mcpservers hooks memory ' +
  'background effort isolation color initialprompt whentouse argumenthint arguments disablemodelinvocation ' +
  'userinvocable context agent paths shell metadata license compatibility';
const PROSE_KEYS = ['description', 'whentouse'];

/** A Markdown file's head and body. Keys match whatever their case, hyphens or underscores. */
export class Frontmatter {
  readonly body: string;
  /** Whether a head begins and never ends. */
  readonly isUnclosed: boolean;
  readonly #entries: [string, unknown][];

  constructor(text: string) {
    const trimmed = text.trimStart();
    const [whole, head = ''] = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s.exec(trimmed) ?? [];
    this.body = trimmed.slice(whole?.length).trim();
    this.isUnclosed = whole === undefined && /^---[ \t]*\n/.test(trimmed);
    const strict = head ? parseYaml(withProseQuoted(head)).value : {};
    this.#entries = isRecord(strict) ? Object.entries(strict) : splitLeniently(withProseQuoted(head));
  }

  /** Every value that is given for one of these keys, empty ones too. */
  values(...keys: string[]): unknown[] {
    return this.#entries.filter(([key]) => keys.map(fold).includes(fold(key))).map(([, value]) => value);
  }

  text(key: string): string | undefined {
    const value = this.values(key).at(-1);
    return (typeof value === 'string' && value.trim()) || undefined;
  }

  /** The keys other than these, as they are written. */
  keysBeyond(...keys: string[]): string[] {
    return this.#entries.map(([key]) => key).filter((key) => !keys.map(fold).includes(fold(key)));
  }
}

/** A description's " #12" and a hint's "[name]" are meant as text, though YAML sees a comment and a list. */
function withProseQuoted(head: string): string {
  const quoted = (_: string, key: string, text: string): string => key + JSON.stringify(text);
  return head
    .replace(/^(description: +)([^\s"'|>#].* #.*)$(?!\n[ \t])/im, quoted)
    .replace(/^(argument-hint: +)([^\s"'|>].*)$/im, quoted);
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, '');
}

/** Many heads are not valid YAML, mostly for colons in the description. Each key is then read by itself. */
function splitLeniently(head: string): [string, unknown][] {
  const known = KNOWN_KEYS.split(' ');
  const blocks: { key: string; text: string }[] = [];
  for (const line of head.split('\n')) {
    const [, indent, key = '', rest = ''] = /^(\s*)["']?([\w-]+)["']?\s*:(.*)$/.exec(line) ?? [];
    const current = blocks.at(-1);
    const inProse = current !== undefined && PROSE_KEYS.includes(fold(current.key));
    // A restriction counts even where it has been indented by mistake.
    const restricts = /^((dis)?allowed)?tools$|^permissionmode$/.test(fold(key));
    const begins = indent === '' ? !inProse || known.includes(fold(key)) : restricts || (key !== '' && !current);
    if (begins) blocks.push({ key, text: rest });
    else if (current) current.text += `\n${line}`;
  }
  return blocks.map(({ key, text }) => [key, known.includes(fold(key)) ? readValue(key, text) : text]);
}

function readValue(key: string, text: string): unknown {
  const { value } = parseYaml(`value: ${text.replaceAll('\t', '  ')}`);
  const isUsable = isRecord(value) && Object.keys(value).length === 1;
  if (!isUsable || (PROSE_KEYS.includes(fold(key)) && typeof value.value !== 'string')) {
    return text.trim().replace(/^(["'])(.*)\1$/s, '$2');
  }
  return value.value;
}
