import { once } from 'node:events';
import { CadreError } from '@cadre/protocol';
import type { ModelRequest } from '@cadre/providers';
import { permit } from '../safety/permission.ts';
import type { ActiveRun } from './active-run.ts';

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

type Callbacks = Pick<ModelRequest, 'onDelta' | 'onRetry' | 'beforeSend' | 'askPermission'>;

/** Runs a model call with what the run does at each stage of it. The run holds no slot while it waits to retry. */
export async function sending<Answer>(
  run: ActiveRun,
  call: (callbacks: Callbacks) => Promise<Answer>,
): Promise<Answer> {
  const { services, conversation, site, presence } = run;
  let endBackoff: (() => Promise<unknown>) | undefined;
  const takeSlot = async (): Promise<void> => {
    const end = endBackoff;
    endBackoff = undefined;
    await end?.();
  };
  try {
    return await call({
      onDelta: (channel, text) => services.streams.add(conversation.id, channel, text),
      onRetry(reason, waitMs) {
        services.streams.retry(conversation.id, reason, waitMs);
        if (endBackoff) return;
        const backoff = new AbortController();
        const waited = presence.wait(site.busyUntil(once(backoff.signal, 'abort')));
        endBackoff = () => {
          backoff.abort();
          return waited;
        };
      },
      async beforeSend() {
        await takeSlot();
        if (run.hasMail) throw new Outdated();
        await services.ledger.check(run.requestId, run.settings.config.budget);
      },
      askPermission: (title, detail) => permitCliTool(run, title, detail),
    });
  } finally {
    await takeSlot();
  }
}
