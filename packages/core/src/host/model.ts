import { CadreError, type EffortFit, type ModelInfo, type Usage } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Model, Summariser } from '../agent/parts.ts';
import { referenceTo } from '../binding/model.ts';
import { addressOf } from '../requests/actor.ts';
import { permit } from '../tools/permission.ts';
import type { Kit } from '../tools/tool.ts';
import type { Prompt } from './prompt.ts';
import type { Host } from './services.ts';

interface Bound {
  model: ModelInfo;
  effort: EffortFit;
  prompt: Prompt;
}

async function permitCliTool(kit: Kit, { provider }: ModelInfo, key: string, subject: string): Promise<boolean> {
  try {
    await permit(kit, 'cli_tool', key, { subject, why: `${provider} wants to use a tool of its own.` });
    return true;
  } catch (error) {
    if (error instanceof CadreError) return false;
    throw error;
  }
}

/** A provider's model as the loop uses it: streamed to whoever watches, and within the request's budget. */
export function modelFor({ services, targets }: Host, kit: Kit, { model, effort, prompt }: Bound): Model {
  const { meter, streams } = services;
  const { actor, models, background, settings } = kit;
  const { id: conversationId, agentId: agent } = actor.conversation;
  const charge = (tx: Records, usage: Usage): Promise<void> =>
    meter.charge(tx, { ...addressOf(actor), agent }, model, usage);
  const summariser = (chosen: ModelInfo): Summariser => ({
    window: chosen.contextWindow,
    ask: (asked) => background.ask(asked, chosen),
  });
  return {
    window: model.contextWindow,
    prompt,

    async answer(history, beforeSend) {
      const answer = await models.complete({
        model,
        effort: effort.used,
        system: prompt.system,
        tools: prompt.tools,
        history,
        conversationId,
        cacheKey: prompt.fingerprint,
        signal: actor.signal,
        onDelta: (channel, text) => streams.add(conversationId, channel, text),
        onBrokenOff: (usage) => actor.store.write((tx) => charge(tx, usage)),
        onRetry: (reason, waitMs) => streams.retry(conversationId, reason, waitMs),
        duringBackoff: (over) => actor.seat.wait(targets.around.busyUntil(over)),
        async beforeSend() {
          beforeSend();
          await meter.check(actor.requestId, settings.config.budget);
        },
        askPermission: (title, detail) =>
          permitCliTool(kit, model, `${actor.id}:${history.length}`, `${title}: ${detail}`),
      });
      return { kind: 'reply', ...answer, provider: model.provider, model: model.id, effort };
    },

    async charge(tx, usage) {
      await charge(tx, usage);
      streams.end(conversationId);
    },

    /** The background model, and failing that the run's own. */
    async summarisers() {
      const usual = await background.model().catch(() => undefined);
      const isOther = !usual || referenceTo(usual) !== referenceTo(model);
      const own = isOther && (await models.canIsolate(model.provider)) ? model : undefined;
      return [usual, own].filter((each) => each !== undefined).map(summariser);
    },
  };
}
