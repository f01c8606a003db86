import { isUtf8 } from 'node:buffer';
import type { Attachment, Message } from '@cadre/protocol';

export type Media = 'image' | 'pdf';
export type Part = { kind: 'text'; text: string } | ({ kind: Media } & Attachment);

function attachmentPart(attachment: Attachment, accepted: readonly Media[]): Part {
  const mediaType = attachment.mediaType.toLowerCase();
  const isImage = /^image\/(png|jpeg|gif|webp)$/.test(mediaType);
  const media = isImage ? 'image' : mediaType === 'application/pdf' ? 'pdf' : undefined;
  if (media && accepted.includes(media)) return { ...attachment, mediaType, kind: media };
  const name = JSON.stringify(attachment.name);
  const bytes = Buffer.from(attachment.data, 'base64');
  if (media || !isUtf8(bytes) || bytes.includes(0))
    return { kind: 'text', text: `[The attached file ${name} is of a kind that cannot be shown to you.]` };
  return { kind: 'text', text: `<attachment name=${name}>\n${new TextDecoder().decode(bytes)}\n</attachment>` };
}

/** A message as a model is shown it. Media that it cannot take is named, so that it can say so. */
export function partsOf({ text, attachments = [] }: Message, accepted: readonly Media[]): Part[] {
  const parts = attachments.map((attachment) => attachmentPart(attachment, accepted));
  return text.trim() ? [...parts, { kind: 'text', text }] : parts;
}

export const dataUrl = ({ mediaType, data }: Attachment): string => `data:${mediaType};base64,${data}`;
