import { isAscii, isUtf8 } from 'node:buffer';
import { bytesOf, looseMatches, nearestText, withQuotesOf } from './near-miss.ts';
import { refusal } from './refusal.ts';

// The functions here hold a file as one character to a byte, so bytes that are not UTF-8 pass through untouched.

const BOM = '\xEF\xBB\xBF';
const LINE_END = /\r?\n/g;

export interface Edit {
  oldString: string;
  newString: string;
  replaceAll?: boolean;
}

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** New content for a file, with the line ends and the byte order mark that it had. */
export function rewrite(before: Buffer, content: string): Buffer {
  const [old, text] = [before.toString('latin1'), bytesOf(content)];
  const mark = old.startsWith(BOM) && !text.startsWith(BOM) ? BOM : '';
  const fitted = old.includes('\n') ? fitLineEnds(mark + text, old, usualLineEnd(old)) : mark + text;
  return Buffer.from(fitted, 'latin1');
}

/** Replaces text whatever its line ends. Every byte outside the matches stays as it is. */
export function replace(before: Buffer, edit: Edit, path: string): { after: Buffer; count: number } {
  const source = before.toString('latin1');
  const [target, replacement] = [withLf(bytesOf(edit.oldString)), withLf(bytesOf(edit.newString))];
  if (!target) throw refusal('oldString is empty. Give the text to replace, or use write_file.');
  if (target === replacement) throw refusal('oldString and newString are the same. Give the text that you want.');
  if (!isAscii(Buffer.from(edit.newString)) && !isUtf8(before))
    throw refusal(`${path} is not UTF-8, so oldString and newString must be plain ASCII. Else use a command.`);
  const text = withLf(source);
  const places = placesOf(text, target);
  const [first] = places;
  if (!first) throw refusal(`oldString is not in ${path}. ${whyMissing(before, text, target)}`);
  if (!edit.replaceAll && (places.length > 1 || text.includes(target, first.index + 1))) {
    const lines = places.slice(0, 5).map(({ index }) => text.slice(0, index).split('\n').length);
    throw refusal(
      `oldString is in ${path} more than once (line ${lines.join(', ')}). Add nearby lines to make it unique, or set replaceAll.`,
    );
  }
  const take = cutter(source);
  const usual = usualLineEnd(source);
  let [after, end] = ['', 0];
  for (const { index, found } of places) {
    after += take(text.slice(end, index));
    after += fitLineEnds(found === target ? replacement : withQuotesOf(found, target, replacement), take(found), usual);
    end = index + found.length;
  }
  return { after: Buffer.from(after + take(text.slice(end)), 'latin1'), count: places.length };
}

function placesOf(text: string, target: string): { index: number; found: string }[] {
  const places = [];
  for (let index = text.indexOf(target); index >= 0; index = text.indexOf(target, index + target.length))
    places.push({ index, found: target });
  return places.length > 0 ? places : looseMatches(text, target).map(({ index, 0: found }) => ({ index, found }));
}

/** Given consecutive pieces of the LF form of `source`, gives each as it stands in `source`. */
function cutter(source: string): (piece: string) => string {
  let end = 0;
  return (piece) => {
    const start = end;
    end += piece.length;
    for (let at = piece.indexOf('\n'), added = 0; at >= 0; at = piece.indexOf('\n', at + 1)) {
      if (source[start + at + added] === '\r') [added, end] = [added + 1, end + 1];
    }
    return source.slice(start, end);
  };
}

/** A line that was in `old` keeps its end; a new one ends as the line before it does. */
function fitLineEnds(text: string, old: string, usual: string): string {
  const endsByLine = new Map<string, string[]>();
  for (const line of old.split('\n').slice(0, -1).reverse()) {
    const content = line.replace(/\r$/, '');
    const ends = endsByLine.get(content) ?? [];
    ends.push(content === line ? '\n' : '\r\n');
    endsByLine.set(content, ends);
  }
  let end = /\r?\n/.exec(old)?.[0] ?? usual;
  const lines = text.split(LINE_END);
  const last = lines.pop();
  const ended = lines.map((line) => {
    end = endsByLine.get(line)?.pop() ?? end;
    return line + end;
  });
  return ended.join('') + last;
}

function usualLineEnd(source: string): string {
  const crlf = source.length - withLf(source).length;
  return crlf > 0 && 2 * crlf > source.split('\n').length - 1 ? '\r\n' : '\n';
}

function whyMissing(before: Buffer, text: string, target: string): string {
  const squeezed = (value: string): string => value.replace(/[ \t]+/g, '');
  const nearest = nearestText(text, target) ?? '';
  if (squeezed(text).includes(squeezed(target)))
    return `Only spaces or tabs differ: copy them exactly. ${nearest}`.trimEnd();
  if (!isUtf8(before)) return `The file is not UTF-8: match a part that is plain ASCII. ${nearest}`.trimEnd();
  return nearest || 'Read the file and copy the text exactly.';
}
