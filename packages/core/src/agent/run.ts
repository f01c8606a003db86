import type { Agent, Entry, Message } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { type Actor, addressOf } from '../requests/actor.ts';
import { THE_USER } from '../requests/mail.ts';
import { Answers } from './answers.ts';
import type { Model, Role, Story, Tool } from './parts.ts';
import { Transcript } from './transcript.ts';

export interface RunActor extends Actor {
  /** Whether its inbox is worth a look. */
  hasMail: boolean;
}

export interface Equipment {
  agent: Pick<Agent, 'name' | 'maxTurns'>;
  model: Model;
  tools: ReadonlyMap<string, Tool>;
  role: Role;
  /** What the user should know about the run. */
  notes: Set<string>;
  /** Hides secrets in what the model is told. */
  mask(text: string): string;
}

/** A run under way. */
export interface ActiveRun extends Equipment, Story {
  actor: RunActor;
  told: Message[];
  /** How often the model has been called. */
  turns: number;
}

/** Takes a run up from what its conversation has stored. */
export async function loadRun(actor: RunActor, equipment: Equipment): Promise<ActiveRun> {
  const transcript = await Transcript.forRun(actor.store.read, actor.conversation.id);
  const said = transcript.saidIn(actor.id);
  const told = said.filter((entry) => entry.kind === 'message');
  // The user's word to go on gives it all its turns again.
  const sinceWord = said.slice(said.findLastIndex((entry) => entry.kind === 'message' && entry.from === THE_USER) + 1);
  const turns = sinceWord.filter(({ kind }) => kind === 'reply').length;
  const answers = new Answers();
  for (const entry of said) answers.add(entry);
  return { ...equipment, actor, transcript, told, answers, turns };
}

/** Stores entries, together with whatever else `write` does, and only then lets the run see them. */
export async function record(run: ActiveRun, write: (tx: Records) => Promise<Entry[]>): Promise<void> {
  const { actor } = run;
  const scope = { ...addressOf(actor), runId: actor.id };
  const events = await actor.store.write(async (tx) => {
    const appended = [];
    for (const entry of await write(tx)) appended.push(await tx.journal.append('entry', scope, entry));
    return appended;
  });
  for (const { seq, data } of events) {
    run.transcript.add(seq, actor.id, data);
    run.answers.add(data);
    if (data.kind === 'message') run.told.push(data);
  }
}
