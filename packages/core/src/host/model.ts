import { CadreError, type EffortFit, type ModelInfo, type Usage } from '@cadre/protocol';
import type { Turn } from '@cadre/providers';
import type { Records } from '@cadre/store';
import type { Model, Summariser } from '../agent/parts.ts';
import { referenceTo } from '../binding/model.ts';
import { type Actor, addressOf } from '../requests/actor.ts';
import { onLatestTerms, type Watch } from '../requests/latest-terms.ts';
import { noteWait } from '../requests/waiting.ts';
import { permit } from '../tools/permission.ts';
import type { Kit } from '../tools/tool.ts';
import type { Prompt } from './prompt.ts';
import type { Host, Services } from './services.ts';

export interface Bound {
  model: ModelInfo;
  effort: EffortFit;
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

/** All that decides which model answers a run, and how it is reached. */
function termsOf({ homeSettings }: Services, { conversation }: Actor, { provider }: ModelInfo): string {
  const { pickedModel, pickedEffort, storedModel, agentId } = conversation;
  const { config, agents } = homeSettings();
  const own = agents.find(({ id }) => id === agentId)?.model;
  return JSON.stringify([pickedModel, pickedEffort, storedModel, own, config.providers[provider]]);
}

/** A provider's model as the loop uses it: streamed to whoever watches, within the budget, and as the user now wants it. */
export function modelFor(
  { services, targets }: Host,
  kit: Kit,
  prompt: Prompt,
  first: Bound,
  rebind: () => Promise<Bound>,
): Model {
  const { meter, streams } = services;
  const { actor, models, background, settings } = kit;
  const { id: conversationId, agentId: agent } = actor.conversation;
  let { model, effort } = first;
  const terms = (): string => termsOf(services, actor, model);
  let boundOn = terms();
  const charge = (tx: Records, usage: Usage): Promise<void> =>
    meter.charge(tx, { ...addressOf(actor), agent }, model, usage);
  const summariser = (chosen: ModelInfo): Summariser => ({
    window: chosen.contextWindow,
    ask: (asked) => background.ask({ ...asked, isVital: true }, chosen),
  });
  const attempt = async (history: Turn[], beforeSend: () => void, watch: Watch): ReturnType<Model['answer']> => {
    const answer = await models.complete({
      ...watch,
      model,
      effort: effort.used,
      system: prompt.system,
      tools: prompt.tools,
      history,
      conversationId,
      cacheKey: prompt.fingerprint,
      onDelta(channel, text) {
        watch.onDelta(channel, text);
        streams.add(conversationId, channel, text);
      },
      onBrokenOff: (usage) => actor.store.write((tx) => charge(tx, usage)),
      onRetry: () => streams.retry(conversationId),
      duringBackoff: (over) => actor.seat.wait(targets.around.busyUntil(over)),
      async beforeSend() {
        beforeSend();
        await meter.check(actor.requestId, settings.config.budget);
      },
      askPermission: (title, detail) =>
        permitCliTool(kit, model, `${actor.id}:${history.length}`, `${title}: ${detail}`),
    });
    return { kind: 'reply', ...answer, provider: model.provider, model: model.id, effort };
  };
  const renew = async (): Promise<void> => {
    if (terms() === boundOn) return;
    streams.retry(conversationId);
    ({ model, effort } = await rebind());
    boundOn = terms();
  };
  return {
    get window() {
      return model.contextWindow;
    },
    prompt,
    answer: (history, beforeSend) =>
      onLatestTerms({ signal: actor.signal, terms, renew, onWait: (wait) => noteWait(actor, wait) }, (watch) =>
        attempt(history, beforeSend, watch),
      ),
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
