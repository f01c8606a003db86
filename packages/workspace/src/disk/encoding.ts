import { isUtf8 } from 'node:buffer';

// A file name need not be UTF-8. The high bytes of such a name travel as lone surrogates, which no valid name holds.
const ESCAPE = 0xdc00;

/** Splits git's NUL-terminated output. */
export function decodeFields(bytes: Buffer): string[] {
  const fields = isUtf8(bytes) ? bytes.toString().split('\0') : bytes.toString('latin1').split('\0').map(decodeName);
  return fields.slice(0, -1);
}

export function decodeName(latin1: string): string {
  const bytes = Buffer.from(latin1, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

export function encodeName(name: string): Buffer {
  if (name.isWellFormed()) return Buffer.from(name);
  return Buffer.concat(
    Array.from(name, (char) => (char.isWellFormed() ? Buffer.from(char) : Buffer.of(char.charCodeAt(0) - ESCAPE))),
  );
}

/** A path in `directory`, as the file system takes it. */
export function onDisk(directory: string, path: string): Buffer {
  return encodeName(`${directory}/${path}`);
}

/** The folders above `path`, outermost first. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Whether `path` is one of `places`, or lies in one. */
export function isAmong(path: string, places: ReadonlySet<string>): boolean {
  return places.has(path) || parentsOf(path).some((parent) => places.has(parent));
}
