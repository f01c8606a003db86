import { Attempts, CadreError, MODEL_TIERS, MOST_ATTEMPTS } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import type { Result } from '../agent/parts.ts';
import { headline } from '../base/text.ts';
import { catalogueOf } from '../binding/bind.ts';
import { chooseModel, referenceTo } from '../binding/model.ts';
import { addChild, lineage, requireRoomBelow } from '../requests/conversations.ts';
import { post } from '../requests/mail.ts';
import { agentId, nameOf, requireAgent } from '../requests/roster.ts';
import { untilAll } from '../requests/under-way.ts';
import { understood } from '../tools/arguments.ts';
import { defineTool, type Kit, text } from '../tools/tool.ts';
import { beginContest, seeContestThrough } from './attempts.ts';
import { outcomeOf } from './outcome.ts';

interface Brief {
  agentId: unknown;
  task: string;
  context?: string;
  /** In full, as `provider/model`. */
  model?: string;
  /** The model of each attempt, if there are several. */
  attempts?: (string | null)[];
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
  const letter = {
    source: 'brief',
    from: nameOf(actor),
    text: brief.context ? `${brief.task}\n\n${brief.context}` : brief.task,
  } as const;
  const fields = { ...inheritance, parentCallId, pickedModel: brief.model ?? null };
  if (brief.attempts)
    return (
      await beginContest(tx, conversation, requestId, { agentId: agent.id, letter, models: brief.attempts, fields })
    ).id;
  const child = await addChild(tx, conversation, requestId, {
    ...fields,
    kind: 'specialist',
    agentId: agent.id,
    title: headline(brief.task),
  });
  await post(tx, { conversationId: child.id, requestId }, letter);
  return child.id;
}

/** Waits until the specialist has finished, with whatever cards or team it has set going. */
async function waitFor({ actor, wake }: Pick<Kit, 'actor' | 'wake'>, conversationId: string): Promise<Result> {
  const { store, requestId, seat } = actor;
  await seat.wait(wake(conversationId));
  await untilAll(actor, [conversationId]);
  const { text, succeeded } = await outcomeOf(store.read, await store.read.runs.all({ conversationId, requestId }));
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

/** Undefined for a single plain run. A list may come as one string. */
function attemptsIn(given: unknown): Attempts | undefined {
  const value = understood(given, { type: 'array' }, []);
  const { data } = Attempts.safeParse(typeof value === 'string' ? value.split(',') : (value ?? 1));
  if (data) return data === 1 ? undefined : data;
  throw new CadreError('invalid-input', `attempts is a number up to ${MOST_ATTEMPTS}, or a list of that many models.`);
}

export const runSpecialist = defineTool({
  name: 'run_specialist',
  description: 'Give a specialist a task and wait for its result. Several calls in one reply run in parallel.',
  args: () => ({
    agentId: agentId(),
    task: text(),
    context: z.string().optional(),
    model: z.string().trim().optional().describe('Only if the user names one, or quick or complex'),
    attempts: z
      .unknown()
      .optional()
      .describe('Only if the user asks for rival attempts: a number, or a list of models'),
  }),
  needs: ['settings', 'models', 'actor', 'workspace', 'inheritance', 'wake', 'background'],
  blanks: { agentId: '' },
  async run(args, kit, call) {
    const wanted = attemptsIn(args.attempts);
    const begin = async (): Promise<string> => {
      const model = args.model && args.model !== 'inherit' ? await modelNamed(kit, args.model) : undefined;
      const attempts =
        typeof wanted === 'number'
          ? Array(wanted).fill(null)
          : wanted && (await Promise.all(wanted.map((name) => modelNamed(kit, name))));
      await kit.workspace.beforeDelegating();
      return call.begin((tx) => start(tx, kit, call.id, { ...args, model, attempts }));
    };
    const id = call.mark ?? (await begin());
    if (!wanted) return waitFor(kit, id);
    const { text, succeeded } = await seeContestThrough(kit, id);
    return { text, isError: !succeeded };
  },
});
