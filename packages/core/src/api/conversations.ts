import {
  type Attachment,
  type Attempts,
  AUTO_MODEL,
  CadreError,
  type Conversation,
  type ConversationOptions,
  type LineComment,
} from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { Records } from '@cadre/store';
import type { Location } from '../base/location.ts';
import { headline, listed } from '../base/text.ts';
import { findModel } from '../binding/model.ts';
import { locateAndFollow } from '../host/locate.ts';
import type { Ownership } from '../host/ownership.ts';
import { catalogueAt, type Services } from '../host/services.ts';
import { ACCEPTED_IN_ADVANCE } from '../requests/approvals.ts';
import { branchOf, takeBranch } from '../requests/branches.ts';
import { addConversation, addRequest, homeThread } from '../requests/conversations.ts';
import {
  awaitsAttempts,
  clear,
  erase,
  fork,
  landedSince,
  ownFamily,
  pointAt,
  requireAtRest,
  requireConversation,
  rewind,
} from '../requests/history.ts';
import { busyWith, leaveInInbox, leaveNote, post, queueJob } from '../requests/mail.ts';
import { requireAgent, requireColleague } from '../requests/roster.ts';
import { OPEN_RUN } from '../requests/states.ts';
import { giveUp, stopWithRequests } from '../requests/stop.ts';
import { updateProject } from '../requests/trust.ts';
import { until } from '../requests/until.ts';
import { attemptMessage } from '../router/attempts.ts';
import { teamOf } from '../team/describe.ts';
import { acceptWaiting, answerApproval } from './approvals.ts';
import type { Changes } from './changes.ts';
import { type BranchOptions, prepareBranch } from './targeting.ts';

export interface UserMessage {
  text: string;
  attachments?: Attachment[];
  skipGate?: boolean;
  plan?: boolean;
  /** It ends in a pull request. */
  pr?: boolean;
  comments?: LineComment[];
  attempts?: Attempts;
  /** `--yes`. */
  approveAll?: boolean;
}

type NewConversation = ConversationOptions &
  BranchOptions &
  Partial<UserMessage> & { agentId?: string; cwd: string; home?: boolean };

function withComments({ text, comments = [] }: UserMessage): string {
  const lines = comments.map(
    ({ path, line, isRemoved, quote, text }) =>
      `${path}:${line}${isRemoved ? ' (a line that was removed)' : ''}\n> ${quote}\n${text}`,
  );
  return lines.length > 0
    ? [
        text.trim() || `Address my comments on ${listed([...new Set(comments.map(({ path }) => path))], 3)}`,
        ...lines,
      ].join('\n\n')
    : text;
}

/** The request that a user's message joins: that of the run under way, or of its running team. */
async function requestToJoin(tx: Records, { id }: Conversation): Promise<string | undefined> {
  const requestId = (await busyWith(tx, [id])).get(id) ?? (await teamOf(tx, id))?.requestId;
  if (!requestId || (await tx.requests.get(requestId)).halted) return undefined;
  return requestId;
}

async function askForCompaction(tx: Records, conversation: Conversation): Promise<string> {
  await requireAtRest(tx, conversation, 'compact');
  const { id: requestId } = await addRequest(tx, conversation, '/compact');
  await post(tx, { conversationId: conversation.id, requestId }, { source: 'user', text: '/compact', isCommand: true });
  await tx.conversations.update(conversation.id, { requestId });
  return requestId;
}

/** Those below it that are stuck on the model that they inherited take the new one too. */
async function passModelDown(tx: Records, { id: parentId }: Conversation, model: string): Promise<void> {
  for (const child of await tx.conversations.all({ parentId })) {
    const last = await tx.runs.last({ conversationId: child.id });
    if (last?.status !== 'running' && last?.status !== 'failed') continue;
    await passModelDown(tx, await tx.conversations.update(child.id, { storedModel: model }), model);
  }
}

/** A message is the answer to a waiting question, and a request for changes to work or a plan that waits for review. */
async function answerByMessage(tx: Records, conversationId: string, text: string): Promise<void> {
  const [only, another] = await tx.approvals.all({ rootId: conversationId, status: 'pending' });
  if (only?.question.kind === 'question' && only.conversationId !== conversationId && !another)
    await answerApproval(tx, only.id, { decision: 'once', text });
  for (const { id, question } of await tx.approvals.all({ conversationId, status: 'pending' })) {
    if (['landing', 'plan', 'question'].includes(question.kind))
      await answerApproval(tx, id, { decision: 'deny', reason: 'See their message.', byMessage: true });
  }
}

async function accept(
  tx: Records,
  conversation: Conversation,
  { text, attachments, skipGate, plan, pr, attempts, approveAll }: UserMessage,
  { config }: Settings,
  source: 'user' | 'forge' = 'user',
): Promise<string> {
  const { id, project, title } = conversation;
  const goal = /^\s*\/team(?:\s+|$)(.*)/s.exec(text)?.[1]?.trim();
  if (goal === '') throw new CadreError('invalid-input', 'Say what the team is for: /team GOAL');
  if (
    goal &&
    ((await teamOf(tx, id)) || (await tx.jobs.count({ conversationId: id, kind: 'propose', status: 'queued' })))
  ) {
    throw new CadreError(
      'conflict',
      'This conversation already has a team, or a proposal for one. Write to it instead.',
    );
  }
  // The colleague would find the earlier message unanswered, and do it once more.
  if (await awaitsAttempts(tx, id))
    throw new CadreError('conflict', 'Its attempts are at work. Open one to write to it, or wait, or stop them.');
  const requestId =
    (await requestToJoin(tx, conversation)) ??
    (await addRequest(tx, conversation, source === 'forge' ? title : text)).id;
  if (skipGate) await tx.requests.update(requestId, { skipGate });
  if (plan) await tx.requests.update(requestId, { needsPlan: true });
  if (pr) await tx.requests.update(requestId, { publishes: 'pull-request' });
  const branch = await branchOf(tx, conversation);
  if (pr && !conversation.branch)
    throw new CadreError('invalid-input', 'A pull request needs a branch. Start a conversation on one.');
  if (branch)
    await tx.branches.update(branch.id, { conversationId: conversation.rootId, repairs: 0, updatedAt: Date.now() });
  if (!goal) await answerByMessage(tx, id, text);
  if (approveAll) await acceptWaiting(tx, requestId, ACCEPTED_IN_ADVANCE);
  await tx.conversations.update(id, { requestId, updatedAt: Date.now(), title: title || headline(text) });
  await updateProject(tx, project, () => ({ usedAt: Date.now() }));

  const address = { conversationId: id, requestId };
  const letter = { source, text, ...(attachments?.length && { attachments }) } as const;
  if (attempts && attempts !== 1) {
    if (goal || plan)
      throw new CadreError('invalid-input', 'Attempts go with neither a team nor a plan. Agree on the plan first.');
    await attemptMessage(tx, conversation, requestId, letter, attempts);
  } else if (!goal) await post(tx, address, letter);
  // Only mail in the inbox passes the hook that may keep it from the model.
  else if (config.hooks.some(({ event }) => event === 'UserPromptSubmit')) await leaveInInbox(tx, address, letter);
  else await leaveNote(tx, address, letter);
  if (goal) await queueJob(tx, address, { kind: 'propose', goal });
  return requestId;
}

/** The user's own words follow the issue. Attempts are briefed only once, so they get both together. */
async function acceptIssue(
  tx: Records,
  conversation: Conversation,
  issue: string,
  message: UserMessage,
  settings: Settings,
): Promise<void> {
  const { text, attachments, attempts } = message;
  const first = attempts ? { text: `${issue}\n\n${text}`.trim() } : { text: issue, attachments: [] };
  await accept(tx, conversation, { ...message, ...first }, settings, 'forge');
  if (!attempts && (text.trim() || attachments?.length)) await accept(tx, conversation, message, settings);
}

/** What a user does to conversations. Each is only stored; whoever owns the project acts on it. */
export class Conversations {
  readonly #services: Services;
  readonly #ownership: Ownership;
  readonly #changes: Changes;

  constructor(services: Services, ownership: Ownership, changes: Changes) {
    this.#services = services;
    this.#ownership = ownership;
    this.#changes = changes;
  }

  /** With no agent, the first enabled colleague. With an issue it starts at once, and the rest is as for a message. */
  async create(options: NewConversation): Promise<Conversation> {
    const { agentId, cwd, home, text, ...rest } = options;
    const location = await locateAndFollow(this.#services, cwd);
    const settings = this.#services.checkedSettingsAt(location);
    const agent = requireColleague(settings, agentId);
    const patch = await this.#patchFor(location, options);
    await this.#requireModels(location, options.attempts);
    const targeting = await prepareBranch(this.#services, location, options);
    return this.#services.store.write(async (tx) => {
      if (targeting) {
        const { name: branch, fields, goal } = targeting;
        const conversation = await addConversation(tx, location, {
          kind: 'chat',
          agentId: agent.id,
          branch,
          title: goal?.title ?? '',
          ...patch,
        });
        await takeBranch(tx, conversation, fields);
        if (goal) await acceptIssue(tx, conversation, goal.text, { ...rest, text: text ?? '' }, settings);
        return tx.conversations.get(conversation.id);
      }
      if (!home) return addConversation(tx, location, { kind: 'chat', agentId: agent.id, title: '', ...patch });
      const thread = await homeThread(tx, location, agent);
      return Object.keys(patch).length > 0 ? tx.conversations.update(thread.id, patch) : thread;
    });
  }

  async update(id: string, options: ConversationOptions): Promise<Conversation> {
    const { store } = this.#services;
    const conversation = await requireConversation(store.read, id);
    if (conversation.kind === 'member' && options.title)
      throw new CadreError('invalid-input', 'A member keeps its name.');
    const patch = await this.#patchFor(conversation, options);
    return store.write(async (tx) => {
      if (patch.pickedModel && patch.pickedModel !== AUTO_MODEL)
        await passModelDown(tx, conversation, patch.pickedModel);
      return tx.conversations.update(id, { ...patch, updatedAt: Date.now() });
    });
  }

  /** Resolves once the message is stored, with its request; `/clear` has none. */
  async send(id: string, written: UserMessage): Promise<string | null> {
    const { store } = this.#services;
    const message = { ...written, text: withComments(written) };
    const text = message.text.trim();
    if (!text && !message.attachments?.length) throw new CadreError('invalid-input', 'The message is empty.');
    const conversation = await requireConversation(store.read, id);
    const settings = this.#services.checkedSettingsAt(conversation);
    requireAgent(settings, conversation.agentId);
    await this.#requireModels(conversation, message.attempts);
    return store.write<string | null>((tx) => {
      if (text === '/clear') return clear(tx, conversation).then(() => null);
      return text === '/compact' ? askForCompaction(tx, conversation) : accept(tx, conversation, message, settings);
    });
  }

  /** Stops the conversation, all below it, and everything else that its user's messages set off; or gives up one request. */
  async interrupt(id: string, requestId?: string): Promise<void> {
    await this.#services.store.write(async (tx) => {
      const conversation = await requireConversation(tx, id);
      await (requestId ? giveUp(tx, requestId) : stopWithRequests(tx, conversation));
    });
  }

  /** Goes back to just before one of the user's messages, and gives its text. If an undo fails, nothing is rewound. */
  async rewind(
    id: string,
    options: { seq: number; fork?: boolean; undo?: boolean },
  ): Promise<{ id: string; text: string }> {
    const { store } = this.#services;
    const conversation = await requireConversation(store.read, id);
    const point = await pointAt(store.read, id, options.seq);
    if (!options.fork || options.undo || conversation.parentId) await requireAtRest(store.read, conversation, 'rewind');
    for (const change of options.undo ? await landedSince(store.read, point) : [])
      await this.#changes.act(change.id, { action: 'undo' });
    const result = await store.write(async (tx) =>
      (options.fork ? fork : rewind)(tx, conversation, await pointAt(tx, id, point.seq)),
    );
    return { id: result.id, text: point.data.text };
  }

  /** Stops it first, so that its work under way is held. */
  async remove(id: string): Promise<void> {
    const { store } = this.#services;
    const conversation = await requireConversation(store.read, id);
    if (conversation.parentId) throw new CadreError('invalid-input', 'Delete the conversation that started this one.');
    await this.interrupt(id);
    const open = { conversationId: await ownFamily(store.read, id), status: OPEN_RUN };
    for (const { requestId } of await store.read.runs.all(open)) await this.#ownership.pursue(requestId);
    await until(store, ['run'], async () => (await store.read.runs.count(open)) === 0);
    await store.write(async (tx) => {
      // The end of a run may have left mail or a job behind.
      await stopWithRequests(tx, conversation);
      await erase(tx, conversation);
    });
  }

  async #requireModels(location: Location, attempts: Attempts | undefined): Promise<void> {
    if (Array.isArray(attempts)) for (const model of attempts) await this.#patchFor(location, { model });
  }

  async #patchFor(
    location: Location,
    { model, effort, mode, delegate, title }: ConversationOptions,
  ): Promise<Partial<Conversation>> {
    const catalogue = catalogueAt(this.#services, location);
    if (model && model !== AUTO_MODEL && !(await findModel(catalogue, model))) {
      const known = Object.entries(catalogue.config.providers).flatMap(([provider, { enabled, models }]) =>
        enabled
          ? (models?.filter((entry) => entry.enabled).map(({ id }) => `${provider}/${id}`) ?? `${provider}/…`)
          : [],
      );
      throw new CadreError(
        'invalid-input',
        `The model ${model} is not available. Write provider/model: ${[...known, AUTO_MODEL].join(', ')}.`,
      );
    }
    const patch = {
      pickedModel: model === '' ? null : model,
      pickedEffort: effort === undefined && mode === 'deep' ? null : effort,
      mode,
      delegate,
      title,
    };
    return Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
  }
}
