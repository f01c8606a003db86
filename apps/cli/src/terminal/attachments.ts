import { readFile, stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { type Attachment, CadreError } from '@cadre/protocol';

const MOST_FILES = 20;
const MOST_MEGABYTES = 20;

/** Any other file is told by its content. */
const MEDIA_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.pdf': 'application/pdf',
};

function refuse(path: string, why: string): never {
  throw new CadreError('invalid-input', `${path} cannot be attached: ${why}.`);
}

async function readAttachment(path: string, beside: Attachment[]): Promise<Attachment> {
  const found = await stat(path).catch(() => refuse(path, 'there is no such file'));
  if (!found.isFile()) refuse(path, 'it is a folder or a device, not a file');
  const total = beside.reduce((sum, { data }) => sum + data.length * 0.75, found.size);
  if (beside.length >= MOST_FILES || total > MOST_MEGABYTES * 2 ** 20)
    refuse(path, `a message holds at most ${MOST_FILES} files and ${MOST_MEGABYTES} MB`);
  const bytes = await readFile(path).catch(() => refuse(path, 'you may not read it'));
  if (bytes.length === 0) refuse(path, 'it is empty');
  const mediaType = MEDIA_TYPES[extname(path).toLowerCase()] ?? 'application/octet-stream';
  return { name: basename(path), mediaType, data: bytes.toString('base64') };
}

export async function withFiles(attached: Attachment[], paths: string[]): Promise<Attachment[]> {
  const all = [...attached];
  for (const path of paths) all.push(await readAttachment(path, all));
  return all;
}
