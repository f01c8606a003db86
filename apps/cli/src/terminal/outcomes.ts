import { headline } from '@cadre/core';
import { type Attachment, type CommandEnd, describeEnding, type ToolResult } from '@cadre/protocol';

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

export function describeEnd(end: CommandEnd): string {
  return `Background command ${end.id} (${end.line}): ${describeEnding(end).toLowerCase()}.`;
}
