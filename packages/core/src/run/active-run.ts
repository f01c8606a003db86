import type { Agent, EffortFit, Entry, Message, ModelInfo } from '@cadre/protocol';
import type { ToolSpec } from '@cadre/providers';
import type { Settings } from '@cadre/settings';
import type { Records } from '@cadre/store';
import type { Workbench } from '../landing/workbench.ts';
import { type Actor, Stopped } from '../site/actor.ts';
import type { Tool } from '../tools/tool.ts';
import type { Answers } from './answers.ts';
import type { Address } from './mail.ts';
import type { Transcript } from './transcript.ts';

/** A run as the scheduler knows it. */
export interface RunHandle extends Actor {
  /** Whether its inbox is worth a look. */
  hasMail: boolean;
}

export interface Prompt {
  system: string[];
  tools: ToolSpec[];
  fingerprint: string;
  /** In characters. */
  size: number;
}

/** A run with everything that stays fixed until it ends. */
export interface ActiveRun extends RunHandle {
  readonly settings: Settings;
  readonly agent: Agent;
  readonly model: ModelInfo;
  readonly effort: EffortFit;
  readonly tools: ReadonlyMap<string, Tool>;
  readonly prompt: Prompt;
  readonly transcript: Transcript;
  readonly workbench: Workbench;
  /** The messages that it has read. Compaction takes them out of the transcript, but not out of here. */
  readonly told: Message[];
  readonly answers: Answers;
  readonly notes: Set<string>;
}

export function addressOf({ conversation, requestId }: Actor): Address {
  return { conversationId: conversation.id, requestId };
}

/** A stop is stored before its signal arrives, so whatever would set off more work looks at the store. */
export async function requireRunning(tx: Records, { id }: RunHandle): Promise<void> {
  if ((await tx.runs.get(id)).status === 'stopping') throw new Stopped();
}

/** Stores entries, together with whatever else `write` does, and only then lets the run see them. */
export async function record(run: ActiveRun, write: (tx: Records) => Promise<Entry[]>): Promise<void> {
  const scope = { ...addressOf(run), runId: run.id };
  const events = await run.services.store.write(async (tx) => {
    const appended = [];
    for (const entry of await write(tx)) appended.push(await tx.journal.append('entry', scope, entry));
    return appended;
  });
  for (const { seq, data } of events) {
    run.transcript.add(seq, run.id, data);
    run.answers.add(data);
    if (data.kind === 'message') run.told.push(data);
  }
}
