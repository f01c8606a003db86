import { isUtf8 } from 'node:buffer';

/** Windows tools write UTF-16, and say so in the first two bytes. The file tools work on its UTF-8 form. */
export function isUtf16(bytes: Buffer): boolean {
  return bytes.length >= 2 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE());
}

function inOrderOf(marked: Buffer, bytes: Buffer): Buffer {
  return marked[0] === 0xfe ? Buffer.from(bytes).swap16() : bytes;
}

/** The same bytes, unless they are UTF-16 that survives the way back. The mark is kept. */
export function asUtf8(bytes: Buffer): Buffer {
  if (!isUtf16(bytes) || bytes.length % 2 === 1) return bytes;
  const text = inOrderOf(bytes, bytes).toString('utf16le');
  return text.isWellFormed() ? Buffer.from(text) : bytes;
}

/** New content, made from `asUtf8(original)`, in the original's encoding. */
export function encodedLike(original: Buffer, content: Buffer): Buffer {
  const isConverted = isUtf16(original) && isUtf8(asUtf8(original));
  return isConverted ? inOrderOf(original, Buffer.from(content.toString(), 'utf16le')) : content;
}
