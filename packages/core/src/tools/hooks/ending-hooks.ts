import type { HookEvent, NoteCode } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { Story } from '../../agent/parts.ts';
import type { RunActor } from '../../agent/run.ts';
import { addressOf } from '../../requests/actor.ts';
import { post } from '../../requests/mail.ts';
import { type Hooks, type HookVerdict, matches } from './hooks.ts';

/** A run whose model has ended its reply. */
export interface Concluding {
  actor: RunActor;
  settings: Settings;
  hooks: Hooks;
  notes: Set<string>;
  story: Story;
}

function timesBlocked({ story }: Concluding, event: HookEvent): number {
  return story.told.filter(({ source, from }) => source === 'hook' && from === event).length;
}

/** Sends a blocking hook's feedback to the agent, unless that hook has now blocked it too often. */
export async function sendBack(run: Concluding, event: HookEvent, { blocked, halted }: HookVerdict): Promise<boolean> {
  const { actor, settings, notes } = run;
  if (!blocked || halted) return false;
  if (timesBlocked(run, event) + 1 >= settings.config.agent.verifyMaxRounds) {
    notes.add('hook-still-blocking' satisfies NoteCode);
    return false;
  }
  await actor.store.write((tx) => post(tx, addressOf(actor), { source: 'hook', from: event, text: blocked }));
  return true;
}

/** Before an agent's work lands. True when a hook has sent it back to work. */
export async function stopHooks(run: Concluding): Promise<boolean> {
  const { parentId, agentId } = run.actor.conversation;
  const event = parentId ? 'SubagentStop' : 'Stop';
  const due = run.hooks.for(event).filter(({ matcher }) => event === 'Stop' || matches(matcher, [agentId]));
  const fields = { stop_hook_active: timesBlocked(run, event) > 0, last_assistant_message: run.story.answers.last };
  return sendBack(run, event, await run.hooks.run(event, fields, due));
}
