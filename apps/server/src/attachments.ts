import type { Cadre } from '@cadre/core';
import { CadreError, type Entry } from '@cadre/protocol';
import type { Context } from 'hono';

/** What a browser can only draw. SVG is left out, since it can hold a script. */
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;

/** An entry as clients get it. Attachments are fetched one by one, so that they slow no transcript and no stream. */
export function lightened(entry: Entry): Entry {
  if (entry.kind === 'reply') return { ...entry, replay: undefined };
  if (!('attachments' in entry)) return entry;
  return { ...entry, attachments: entry.attachments?.map((attachment) => ({ ...attachment, data: '' })) };
}

/** Its name and type come from a model or an MCP server, so all but a plain image is only ever a download. */
export async function sendAttachment(cadre: Cadre, c: Context): Promise<Response> {
  const { id, seq, index } = c.req.param();
  const [event] = await cadre.eventsAfter(Number(seq) - 1, 1);
  const isEntry = event?.type === 'entry' && event.seq === Number(seq) && event.conversationId === id;
  const attachment = isEntry && 'attachments' in event.data && event.data.attachments?.[Number(index)];
  if (!attachment) throw new CadreError('not-found', 'This conversation has no such attachment.');
  const { name, mediaType, data } = attachment;
  const isImage = IMAGE.test(mediaType);
  const filename = encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, '_');
  return c.body(Buffer.from(data, 'base64'), 200, {
    'content-type': isImage ? mediaType : 'application/octet-stream',
    'content-disposition': `${isImage ? 'inline' : 'attachment'}; filename*=UTF-8''${filename}`,
    'cache-control': 'private, max-age=31536000, immutable',
  });
}
