import type { Attachment, Message, ToolResult } from '@cadre/protocol';
import { mediaOf, notShown, REFUSED_NOTE, type Reason } from '../parts.ts';
import type { Turn } from '../types.ts';
import { textOf } from './text.ts';

/** A turn as a model can take it. */
export interface Adapted {
  turn: Turn;
  /** What the user should know of the difference. */
  notes: string[];
}

/** Short texts are kept whole, and the long ones share what is left. */
function longestWithin(room: number, texts: string[]): number {
  const short = texts.filter(({ length }) => length <= room / texts.length);
  const left = short.reduce((rest, { length }) => rest - length, room);
  return short.length === texts.length ? room : Math.floor(left / (texts.length - short.length));
}

function asText(file: Attachment, text: string, most: number, notes: string[]): Attachment {
  const name = JSON.stringify(file.name);
  if (mediaOf(file)) notes.push(`The model was given only the text of ${name}, without its pictures.`);
  const percent = Math.floor((most / text.length) * 100) || 'less than 1';
  const isCut = text.length > most;
  if (isCut) notes.push(`${name} is too long for this model, which was given only its start (${percent}%).`);
  const given = isCut ? `${text.slice(0, most)}\n[Cut here, after ${most} of ${text.length} characters.]` : text;
  return { name: file.name, mediaType: 'text/plain', data: Buffer.from(given).toString('base64') };
}

/**
 * Puts its text, or else a line that names it, in the place of each attachment that has a reason not to be sent.
 * The texts take `room` characters at most.
 */
export async function withStandIns(
  turn: Message | ToolResult,
  reasons: (Reason | undefined)[],
  room: number,
): Promise<Adapted> {
  const files = turn.attachments ?? [];
  const texts = await Promise.all(
    files.map((file, at) => (reasons[at] && reasons[at] !== 'room' ? textOf(file) : undefined)),
  );
  const most = longestWithin(
    room,
    texts.filter((text) => text !== undefined),
  );
  const [lines, notes]: [string[], string[]] = [[turn.text], []];
  const attachments = files.flatMap((file, at) => {
    const [reason, text] = [reasons[at], texts[at]];
    if (!reason) return file;
    if (text !== undefined) return asText(file, text, most, notes);
    lines.push(notShown(file, reason));
    notes.push(
      mediaOf(file)
        ? REFUSED_NOTE
        : `No text could be read from ${JSON.stringify(file.name)}, so the model answered without it.`,
    );
    return [];
  });
  return { turn: { ...turn, text: lines.join('\n'), attachments }, notes };
}
