import { CadreError, type Usage } from '@cadre/protocol';
import type { ModelRequest } from '@cadre/providers';
import type { Records } from '@cadre/store';
import { permit } from '../safety/permission.ts';
import { type ActiveRun, addressOf } from './active-run.ts';

/** Mail came while a call was queued or waited to be retried. The call is made again with that mail in it. */
export class Outdated extends Error {}

async function permitCliTool(run: ActiveRun, title: string, detail: string): Promise<boolean> {
  const risk = { subject: `${title}: ${detail}`, why: `${run.model.provider} wants to use a tool of its own.` };
  try {
    await permit(run, 'cli_tool', `${run.id}:${run.transcript.steps.length}`, risk);
    return true;
  } catch (error) {
    if (error instanceof CadreError) return false;
    throw error;
  }
}

export function charge(tx: Records, run: ActiveRun, usage: Usage): Promise<void> {
  return run.services.ledger.charge(tx, { ...addressOf(run), agent: run.agent.id }, run.model, usage);
}

/** What a run does at each stage of a model call. */
export function whileSending(
  run: ActiveRun,
): Pick<ModelRequest, 'onDelta' | 'onBrokenOff' | 'onRetry' | 'duringBackoff' | 'beforeSend' | 'askPermission'> {
  const { services, conversation, site, presence } = run;
  return {
    onDelta: (channel, text) => services.streams.add(conversation.id, channel, text),
    onBrokenOff: (usage) => services.store.write((tx) => charge(tx, run, usage)),
    onRetry: (reason, waitMs) => services.streams.retry(conversation.id, reason, waitMs),
    duringBackoff: (over) => presence.wait(site.busyUntil(over)),
    async beforeSend() {
      if (run.hasMail) throw new Outdated();
      await services.ledger.check(run.requestId, run.settings.config.budget);
    },
    askPermission: (title, detail) => permitCliTool(run, title, detail),
  };
}
