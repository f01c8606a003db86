import { headline } from '@cadre/core';
import type { Attachment, Message, ToolResult } from '@cadre/protocol';

export function describeAttachment({ name, mediaType, data }: Attachment): string {
  const kind = mediaType.startsWith('image/') ? 'image' : mediaType === 'application/pdf' ? 'PDF' : 'file';
  return `[${kind}: ${headline(name)}, ${Math.ceil((data.length * 0.75) / 1000).toLocaleString('en')} kB]`;
}

/** What a call leaves beside its text: what it showed, and a command that goes on. */
export function describeLeft({ attachments = [], commandId }: ToolResult): string[] {
  return [
    ...attachments.map(describeAttachment),
    ...(commandId ? [`Background command ${commandId} is running, until the request ends.`] : []),
  ];
}

/** The notice of a background command's end, without the output between its first line and how it ended. */
export function describeEnd({ text }: Message): string {
  const [first, ...rest] = text.trimEnd().split('\n');
  const ending = rest.findLast((line) => /^(Exit code \d+|It was (killed|stopped))\.$/.test(line)) ?? rest.at(-1);
  return `${first} ${ending?.replace(' Start it again if you need it.', '') ?? ''}`.trim();
}
