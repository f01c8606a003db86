import type { Attachment, Message, ToolResult } from '@cadre/protocol';
import type { Turn } from './types.ts';

const MEDIA = ['image', 'pdf'] as const;
export type Media = (typeof MEDIA)[number];
export type Part = { kind: 'text'; text: string } | ({ kind: Media } & Attachment);

const REASONS = {
  kind: 'is of a kind that cannot be shown to you',
  refused: 'cannot be shown to you: your provider refused it, perhaps as broken or too large',
  room: 'is left out, as only so many fit in a request. Open it again if you need it',
};
export type Reason = keyof typeof REASONS;

/** What stands in for an attachment, so that the model can say that it has not seen it. */
export const notShown = ({ name }: Attachment, reason: Reason): string =>
  `[The attached file ${JSON.stringify(name)} ${REASONS[reason]}.]`;

export function mediaOf({ mediaType }: Attachment): Media | undefined {
  if (/^image\/(png|jpeg|gif|webp)$/i.test(mediaType)) return 'image';
  return /^application\/pdf$/i.test(mediaType) ? 'pdf' : undefined;
}

export const filesIn = (turn: Turn): Attachment[] => (turn.kind === 'reply' ? [] : (turn.attachments ?? []));

export const mediaIn = (turn: Turn): Attachment[] => filesIn(turn).filter(mediaOf);

export const isAmong = (attachment: Attachment, kinds: readonly Media[]): boolean =>
  kinds.some((kind) => kind === mediaOf(attachment));

export const unanswered = (history: readonly Turn[]): Turn[] =>
  history.slice(history.findLastIndex(({ kind }) => kind === 'reply') + 1);

export const newMedia = (history: readonly Turn[]): Attachment[] => unanswered(history).flatMap(mediaIn);

export const REFUSED_NOTE = 'attachment-refused';

export const mediaNotes = (history: readonly Turn[], accepted: readonly Media[]): string[] =>
  newMedia(history).every((attachment) => isAmong(attachment, accepted)) ? [] : [REFUSED_NOTE];

/** `Sight` has turned whatever is not an image or a PDF into UTF-8. */
function attachmentPart(attachment: Attachment, accepted: readonly Media[]): Part {
  const media = mediaOf(attachment);
  if (media && accepted.includes(media))
    return { ...attachment, mediaType: attachment.mediaType.toLowerCase(), kind: media };
  if (media) return { kind: 'text', text: notShown(attachment, 'kind') };
  const name = JSON.stringify(attachment.name);
  return { kind: 'text', text: `<attachment name=${name}>\n${Buffer.from(attachment.data, 'base64')}\n</attachment>` };
}

/** A message as a model is shown it. */
export function partsOf({ text, attachments = [] }: Message, accepted: readonly Media[] = MEDIA): Part[] {
  const parts = attachments.map((attachment) => attachmentPart(attachment, accepted));
  return text.trim() ? [...parts, { kind: 'text', text }] : parts;
}

/** A result as a model is shown it: one text, and the media that go with it. */
export function shownResult(result: ToolResult, accepted: readonly Media[] = MEDIA): { text: string; media: Part[] } {
  const parts = (result.attachments ?? []).map((attachment) => attachmentPart(attachment, accepted));
  const texts = parts.flatMap((part) => (part.kind === 'text' ? part.text : []));
  return { text: [result.text, ...texts].join('\n'), media: parts.filter(({ kind }) => kind !== 'text') };
}

/** For media that must follow all the results, where they could be taken for the user's. */
export function apartFromResult(media: Part[], index: number): Part[] {
  return media.length ? [{ kind: 'text', text: `[Part of tool result ${index + 1} above:]` }, ...media] : [];
}

export const dataUrl = ({ mediaType, data }: Attachment): string => `data:${mediaType};base64,${data}`;
