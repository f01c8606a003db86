import { createHmac, hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { crc32 } from 'node:zlib';

const sha256 = (text: string): string => hash('sha256', text);
const hmac = (key: Buffer, text: string): Buffer => createHmac('sha256', key).update(text).digest();

/** The `key/region/service` for which a request is rightly signed with `secret`, by Signature Version 4. */
export function signerOf(
  { method, url = '', headers }: IncomingMessage,
  body: string,
  secret: string,
): string | undefined {
  const form = /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/;
  const [, keyId, scope = '', names = '', signature] = form.exec(headers.authorization ?? '') ?? [];
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = [method, path, '', signed.join(''), names, sha256(body)].join('\n');
  const key = scope.split('/').reduce(hmac, Buffer.from(`AWS4${secret}`));
  const expected = hmac(key, ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n'));
  return signature === expected.toString('hex') ? [keyId, ...scope.split('/').slice(1, 3)].join('/') : undefined;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const withChecksum = (...parts: Buffer[]): Buffer => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);

/** One message of AWS's binary event stream. */
function frame(headers: Record<string, string>, payload: object): Buffer {
  const STRING = 7;
  const head = Buffer.concat(
    Object.entries({ ...headers, ':content-type': 'application/json' }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), STRING, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(withChecksum(uint32(16 + head.length + body.length), uint32(head.length)), head, body);
}

/** Anthropic's server-sent events as Bedrock frames them. An error event becomes an exception. */
export function asEventStream(events: string): Buffer {
  const frames = [...events.matchAll(/^data: (.*)$/gm)].map(([, json = '']) => {
    const { error } = JSON.parse(json);
    if (error)
      return frame({ ':message-type': 'exception', ':exception-type': error.type }, { message: error.message });
    return frame({ ':message-type': 'event', ':event-type': 'chunk' }, { bytes: Buffer.from(json).toString('base64') });
  });
  return Buffer.concat(frames);
}
