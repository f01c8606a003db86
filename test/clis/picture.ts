import { crc32, deflateSync } from 'node:zlib';

const SIDE = 64;

function chunk(type: string, content: Buffer) {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), content, Buffer.alloc(4)]);
  framed.writeUInt32BE(content.length);
  framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}

/** A black square in base64. It is not compressed, since Grok passes on a tiny image as text. */
export const PICTURE = Buffer.concat([
  Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
  chunk('IHDR', Buffer.from([0, 0, 0, SIDE, 0, 0, 0, SIDE, 8, 0, 0, 0, 0])),
  chunk('IDAT', deflateSync(Buffer.alloc((SIDE + 1) * SIDE), { level: 0 })),
  chunk('IEND', Buffer.alloc(0)),
]).toString('base64');
