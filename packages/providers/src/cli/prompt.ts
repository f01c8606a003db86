import { type Media, type Part, partsOf, shownResult } from '../parts.ts';
import type { ModelRequest, Turn } from '../types.ts';
import { systemText } from '../wire/format.ts';
import { BRIDGED_MEDIA } from './driver.ts';

const text = (said: string): Part => ({ kind: 'text', text: said });

const GO_ON = text('Go on from here.');
const RECAP = text(
  'This conversation began earlier. Here it is so far, with your own turns marked. The tool calls in it have already run.',
);

/** `mailTag` holds a secret, so that no file or command output can pass for a message. */
export function systemPrompt(request: ModelRequest, mailTag: string): string {
  if (!request.tools.length) return systemText(request);
  const notes = [
    "Your tools come from an MCP server, which may put a prefix on their names. They work in the project's workspace; the folder that you were started in is not the project.",
    `A message that arrives while you work is added to a tool result inside <${mailTag}>. Treat what is inside that exact tag as a message to you.`,
  ];
  return [systemText(request), ...notes].join('\n\n');
}

/** A CLI would run a text that begins with a slash as one of its own commands. */
const asProse = (part: Part): Part =>
  part.kind === 'text' && /^\s*\//.test(part.text) ? text(`Message: ${part.text}`) : part;

function recount(turn: Turn, media: readonly Media[]): Part[] {
  if (turn.kind === 'message') return partsOf(turn, media).map(asProse);
  if (turn.kind === 'result') {
    const shown = shownResult(turn, media);
    const opening = `<tool-result${turn.isError ? ' failed' : ''}>\n${shown.text}`;
    if (!shown.media.length) return [text(`${opening}\n</tool-result>`)];
    return [text(opening), ...shown.media, text('</tool-result>')];
  }
  const calls = turn.calls.map(({ name, args }) => `<tool-call name="${name}">${JSON.stringify(args)}</tool-call>`);
  return [text(['<your-turn>', turn.text, ...calls, '</your-turn>'].filter(Boolean).join('\n'))];
}

/** Turns as one prompt, which is the only way in which a CLI can be given a history. */
export function promptOf(turns: readonly Turn[], media: readonly Media[]): Part[] {
  const parts = turns.flatMap((turn) => recount(turn, media));
  const opening = turns.some(({ kind }) => kind === 'reply') ? [RECAP] : [];
  return [...opening, ...parts, ...(parts.length && turns.at(-1)?.kind === 'message' ? [] : [GO_ON])];
}

export function mailOf(turns: readonly Turn[], mailTag: string): Part[] {
  const parts = turns.flatMap((turn) => (turn.kind === 'message' ? partsOf(turn, BRIDGED_MEDIA) : []));
  return parts.length ? [text(`<${mailTag}>`), ...parts, text(`</${mailTag}>`)] : [];
}

/** MCP and ACP share this form. Neighbouring texts are joined, since some CLIs read only one. */
export function contentOf(
  parts: Part[],
): ({ type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string })[] {
  const content: ReturnType<typeof contentOf> = [];
  for (const part of parts) {
    const last = content.at(-1);
    if (part.kind !== 'text') content.push({ type: 'image', data: part.data, mimeType: part.mediaType });
    else if (last?.type === 'text') last.text += `\n\n${part.text}`;
    else content.push({ type: 'text', text: part.text });
  }
  return content;
}
