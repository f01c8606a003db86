import { isDeepStrictEqual } from 'node:util';
import { type Attachment, parseJson } from '@cadre/protocol';
import type { CallToolResult } from '@modelcontextprotocol/client';
import type { ToolResult } from './server.ts';

const SHOWN = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/;
const MAX_ATTACHMENT = 5 << 20;
const MAX_ATTACHMENTS = 10;

/** Servers are asked to repeat their data as text, and many wrap a plain answer in an object of one key. */
function repeats(text: string, data: unknown): boolean {
  const values = Object.values(data ?? {});
  const forms = values.length === 1 ? [data, ...values] : [data];
  return forms.some((form) => form === text || isDeepStrictEqual(form, parseJson(text)));
}

export function resultOf({ content, structuredContent: data, isError }: CallToolResult): ToolResult {
  const attachments: Attachment[] = [];
  const attach = (bytes: string, mediaType = ''): string => {
    if (!SHOWN.test(mediaType) || bytes.length > MAX_ATTACHMENT || attachments.length >= MAX_ATTACHMENTS)
      return `[${mediaType || 'data'} left out]`;
    const name = `attachment ${attachments.length + 1}`;
    attachments.push({ name, mediaType, data: bytes });
    return `[${mediaType}: ${name}]`;
  };
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[link: ${part.uri}]`;
    if (part.type !== 'resource') return attach(part.data, part.mimeType);
    return 'text' in part.resource ? part.resource.text : attach(part.resource.blob, part.resource.mimeType);
  });
  if (data !== undefined && !parts.some((text) => repeats(text, data))) parts.push(JSON.stringify(data));
  return { text: parts.join('\n') || '[no content]', isError, ...(attachments.length > 0 && { attachments }) };
}
