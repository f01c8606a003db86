import { CadreError, MODEL_TIERS } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import type { Result } from '../agent/parts.ts';
import { headline } from '../base/text.ts';
import { catalogueOf } from '../binding/bind.ts';
import { chooseModel, referenceTo } from '../binding/model.ts';
import { requireUnfrozen } from '../requests/budget.ts';
import { addChild, lineage, requireRoomBelow } from '../requests/conversations.ts';
import { post } from '../requests/mail.ts';
import { agentId, nameOf, requireAgent } from '../requests/roster.ts';
import { isUnderWay } from '../requests/under-way.ts';
import { until } from '../requests/until.ts';
import { defineTool, type Kit, text } from '../tools/tool.ts';
import { outcomeOf } from './outcome.ts';

interface Brief {
  agentId: unknown;
  task: string;
  context?: string;
  /** In full, as `provider/model`. */
  model?: string;
}

async function start(
  tx: Records,
  { actor, inheritance }: Pick<Kit, 'actor' | 'inheritance'>,
  parentCallId: string,
  brief: Brief,
): Promise<string> {
  const { conversation, requestId } = actor;
  const agent = requireAgent(actor.settings(), brief.agentId, 'specialist');
  const chain = await lineage(tx, conversation);
  requireRoomBelow(chain);
  if (chain.some((link) => link.agentId === agent.id)) {
    throw new CadreError(
      'invalid-input',
      `${agent.id} is already in this chain of delegation. Pick another specialist, or do it yourself.`,
    );
  }
  const fields = { kind: 'specialist', agentId: agent.id, title: headline(brief.task), parentCallId } as const;
  const child = await addChild(tx, conversation, requestId, {
    ...fields,
    ...inheritance,
    pickedModel: brief.model ?? null,
  });
  const text = brief.context ? `${brief.task}\n\n${brief.context}` : brief.task;
  await post(tx, { conversationId: child.id, requestId }, { source: 'brief', from: nameOf(actor), text });
  return child.id;
}

/** Waits until the specialist has finished, with whatever cards or team it has set going. */
async function waitFor({ actor, wake }: Pick<Kit, 'actor' | 'wake'>, conversationId: string): Promise<Result> {
  const { store, requestId, seat, signal } = actor;
  const address = { conversationId, requestId };
  const hasEnded = (): Promise<boolean> =>
    store.write(async (tx) => {
      if (!(await isUnderWay(tx, address))) return true;
      await requireUnfrozen(tx, requestId);
      return false;
    });
  await seat.wait(wake(conversationId));
  signal.throwIfAborted();
  if (!(await hasEnded())) await seat.wait(until(store, ['run', 'task', 'request'], hasEnded, signal));
  const { text, succeeded } = await outcomeOf(store.read, await store.read.runs.all(address));
  return { text, isError: !succeeded, conversationId };
}

/** A tier, a `provider/model`, or a name from the inherited provider's list. */
async function modelNamed(
  { settings: { config }, models, inheritance }: Pick<Kit, 'settings' | 'models' | 'inheritance'>,
  name: string,
): Promise<string> {
  const tier = MODEL_TIERS.find((each) => each === name);
  const picked = tier ? (config.routing.tiers[tier] ?? inheritance.storedModel) : name;
  const choice = await chooseModel(catalogueOf(config, models), {
    picked,
    own: undefined,
    stored: inheritance.storedModel,
  });
  if (choice?.source === 'picked') return referenceTo(choice.model);
  throw new CadreError(
    'invalid-input',
    `There is no model ${name}. Use ${MODEL_TIERS.join(', ')} or a provider/model, or leave it out.`,
  );
}

export const runSpecialist = defineTool({
  name: 'run_specialist',
  description: 'Give a specialist a task and wait for its result. Several calls in one reply run in parallel.',
  args: () => ({
    agentId: agentId(),
    task: text(),
    context: z.string().optional(),
    model: z.string().trim().optional().describe('Only if the user names one, or quick or complex'),
  }),
  needs: ['settings', 'models', 'actor', 'workspace', 'inheritance', 'wake'],
  blanks: { agentId: '' },
  async run(args, kit, call) {
    if (call.mark) return waitFor(kit, call.mark);
    const model = args.model && args.model !== 'inherit' ? await modelNamed(kit, args.model) : undefined;
    await kit.workspace.beforeDelegating();
    return waitFor(kit, await call.begin((tx) => start(tx, kit, call.id, { ...args, model })));
  },
});
