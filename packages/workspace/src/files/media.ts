import { basename } from 'node:path';
import type { Attachment } from '@cadre/protocol';
import { refusal } from './refusal.ts';

/** What providers take: 5 MB of base64 for an image, and room for a few PDFs in a request. */
const KINDS = [
  { mediaType: 'image/png', start: /^\x89PNG/, end: 'IEND', megabytes: 3.75 },
  { mediaType: 'image/jpeg', start: /^\xff\xd8\xff/, end: '\xff\xd9', megabytes: 3.75 },
  { mediaType: 'image/gif', start: /^GIF8[79]a/, end: '\0;', megabytes: 3.75 },
  { mediaType: 'image/webp', start: /^RIFF.{4}WEBP/s, end: '', megabytes: 3.75 },
  { mediaType: 'application/pdf', start: /^%PDF-\d/, end: '', megabytes: 8 },
];

/** The file as a model can be shown it, if it is an image or a PDF. */
export function mediaOf(path: string, size: number, read: (length: number) => Buffer): Attachment | undefined {
  const head = read(12).toString('latin1');
  const kind = KINDS.find(({ start }) => start.test(head));
  if (!kind) return undefined;
  if (size > kind.megabytes * 2 ** 20)
    throw refusal(
      `${path} is over ${kind.megabytes} MB, too large to show. Make a smaller copy, or take its text out, with a command.`,
    );
  const bytes = read(size);
  const isWhole = bytes.includes(kind.end, 0, 'latin1');
  return isWhole ? { name: basename(path), mediaType: kind.mediaType, data: bytes.toString('base64') } : undefined;
}
