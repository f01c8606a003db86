import { hasFailed } from '@cadre/protocol';
import type { Ended, Launch, Start } from '@cadre/workspace';
import * as z from 'zod';
import type { Call, Result } from '../agent/parts.ts';
import { headline } from '../base/text.ts';
import { type Actor, addressOf } from '../requests/actor.ts';
import { leaveNote, post } from '../requests/mail.ts';
import { defineTool, type Kit, text } from './tool.ts';

const LONGEST_OUTPUT = 30_000;
const MAX_WAIT_MS = 600_000;

export type Output = Exclude<Result, string>;
type Commanding = Pick<Kit, 'actor' | 'machine' | 'lifetime'>;

/** Leaves room for how it ended, and for notices. */
export function roomFor({ room }: Call): number {
  return Math.floor(Math.min(LONGEST_OUTPUT, room * 0.8));
}

/** A failure keeps a run that is under way from ending before it has heard. */
export async function tellOfEnd(actor: Actor, { text, ...end }: Ended): Promise<void> {
  const command = { ...end, line: headline(end.line) };
  const letter = {
    source: 'notice',
    command,
    text: `Background command ${end.id} (${command.line}) has ended.\n${text}`,
  } as const;
  await actor.store.write(async (tx) => {
    const isAtWork = await tx.runs.count({ ...addressOf(actor), status: 'running' });
    await (hasFailed(end) && isAtWork ? post : leaveNote)(tx, addressOf(actor), letter);
  });
}

export async function startInBackground(
  { actor, machine, lifetime }: Commanding,
  start: Start,
  command: Launch,
  room: number,
): Promise<Output> {
  const { id, isRunning, end, text } = await machine.shell.agents.start(
    actor.conversation.id,
    start,
    { ...command, signal: AbortSignal.any([actor.signal, lifetime]) },
    room,
    // The store may have closed with Cadre.
    (end) => void tellOfEnd(actor, end).catch(() => undefined),
  );
  return isRunning
    ? { text: `Running in the background with id ${id}.\n${text}`, commandId: id }
    : { text: `It has already ended.\n${text}`, isError: hasFailed(end) };
}

export const BACKGROUND_TOOLS = [
  defineTool({
    name: 'read_output',
    description: "Read a command's new output, after waiting up to `waitMs` for it to end.",
    args: () => ({ id: text(), waitMs: z.int().min(0).optional() }),
    needs: ['actor', 'machine'],
    run: ({ id, waitMs = 0 }, { actor: { conversation, signal }, machine }, call) =>
      machine.shell.agents.read(conversation.id, id, Math.min(waitMs, MAX_WAIT_MS), roomFor(call), signal),
  }),
  defineTool({
    name: 'stop_command',
    description: 'Stop a background command.',
    args: () => ({ id: text() }),
    needs: ['actor', 'machine'],
    run: ({ id }, { actor, machine }) => machine.shell.agents.stop(actor.conversation.id, id),
  }),
];
