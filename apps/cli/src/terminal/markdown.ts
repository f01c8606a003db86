import { isPythonName } from '@cadre/protocol';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { hasColour, plain, type Style, styled } from './output.ts';

/** The parser's time grows faster than some texts do. */
const MAX_PARSED = 50_000;
const MIN_WIDTH = 10;
const COLUMN_GAP = '  ';
const MAX_REMEMBERED = 1000;

/** Wrapping is slow, and a reply that streams is rendered for every frame. */
const remembered = new Map<string, string[]>();

function wrap(text: string, width: number): string[] {
  const key = `${width} ${text}`;
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  const rows = remembered.get(key) ?? wrapAnsi(text.replaceAll('\t', '  '), width).split('\n');
  remembered.set(key, rows);
  return rows;
}

/** Without colour, the author's own marks are all that sets a text apart. */
function setApart(style: Style, text: string, { raw }: Token): string {
  return hasColour(process.stdout) ? styled(style, text, process.stdout) : raw.trimEnd();
}

const dim = (text: string): string => styled('dim', text, process.stdout);

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return isPythonName(token.raw) ? token.raw : setApart('bold', spans(token.tokens), token);
    case 'em':
      return setApart('italic', spans(token.tokens), token);
    case 'del':
      return setApart('strikethrough', spans(token.tokens), token);
    case 'codespan':
      return setApart('cyan', token.text, token);
    case 'link':
      return token.text === token.href ? token.raw : `${spans(token.tokens)} ${dim(`(${plain(token.href)})`)}`;
    case 'br':
      return '\n';
    case 'escape':
      return token.text;
    default:
      return token.raw;
  }
}

function spans(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(span).join('');
}

function list({ items, ordered, start, loose }: Tokens.List, width: number): string[] {
  return items.flatMap(({ tokens, task, checked }, index) => {
    const bullet = ordered ? `${Number(start) + index}. ` : '• ';
    const mark = task ? `${bullet}[${checked ? 'x' : ' '}] ` : bullet;
    const [first = '', ...rest] = blocks(tokens, width - mark.length, loose);
    return [mark + first, ...rest.map((row) => ' '.repeat(mark.length) + row)];
  });
}

/** One that is too wide becomes a list of records. */
function table({ header, rows }: Tokens.Table, width: number): string[] {
  const names = header.map(({ tokens }) => styled('bold', spans(tokens), process.stdout));
  const records = rows.map((row) => row.map(({ tokens }) => spans(tokens)));
  const widths = names.map((name, at) => Math.max(...[name, ...records.map((row) => row[at] ?? '')].map(cellWidth)));
  const rule = widths.map((columns) => '─'.repeat(columns)).join(COLUMN_GAP);
  if (rule.length > width && records.length > 0)
    return records.flatMap((row) => ['', ...row.flatMap((cell, at) => wrap(`${names[at]}: ${cell}`, width))]).slice(1);
  const padded = (cell: string, at: number): string => {
    const padding = ' '.repeat((widths[at] ?? 0) - cellWidth(cell));
    return header[at]?.align === 'right' ? padding + cell : cell + padding;
  };
  const line = (row: string[]): string => row.map(padded).join(COLUMN_GAP).trimEnd();
  return [line(names), dim(rule), ...records.map(line)];
}

const cellWidth = (cell: string): number => stringWidth(cell);

function block(token: MarkedToken, width: number): string[] {
  switch (token.type) {
    case 'heading':
      return wrap(setApart('bold', spans(token.tokens), token), width);
    case 'paragraph':
    case 'text':
      return wrap(token.tokens ? spans(token.tokens) : token.raw, width);
    case 'code':
      if (!hasColour(process.stdout)) return token.raw.trimEnd().split('\n');
      return token.text.split('\n').map((line) => styled('cyan', line, process.stdout));
    case 'list':
      return list(token, width);
    case 'blockquote':
      return blocks(token.tokens, width - 2).map((row) => `${dim('│')} ${row}`);
    case 'table':
      return table(token, width);
    case 'hr':
      return [dim('─'.repeat(width))];
    case 'space':
    case 'checkbox':
      return [];
    default:
      return token.raw.trimEnd().split('\n');
  }
}

function blocks(tokens: Token[], width: number, isSpaced = true): string[] {
  return (tokens as MarkedToken[])
    .map((token) => block(token, Math.max(MIN_WIDTH, width)))
    .filter((rows) => rows.length > 0)
    .flatMap((rows, index) => (isSpaced && index > 0 ? ['', ...rows] : rows));
}

/**
 * A model's text as lines for standard output. Code and long words are left unbroken, to be copied.
 * Links show their address and HTML stays as it is, so that nothing is hidden.
 */
export function renderMarkdown(text: string, width: number): string[] {
  const source = plain(text);
  try {
    if (source.length <= MAX_PARSED) return blocks(Lexer.lex(source), width);
  } catch {
    // It is nested too deeply for the parser.
  }
  return source.split('\n');
}
