import {
  type Attempts,
  AUTO_MODEL,
  CadreError,
  type Change,
  type Conversation,
  type ConversationOptions,
  codeOf,
  messageOf,
} from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Location } from '../base/location.ts';
import { listed } from '../base/text.ts';
import { findModel } from '../binding/model.ts';
import { locateAndFollow } from '../host/locate.ts';
import type { Ownership } from '../host/ownership.ts';
import { catalogueAt, type Services } from '../host/services.ts';
import { takeBranch } from '../requests/branches.ts';
import { addConversation, homeThread, requireConversation } from '../requests/conversations.ts';
import { clear, erase, fork, landedSince, ownFamily, pointAt, requireAtRest, rewind } from '../requests/history.ts';
import { requireAgent, requireColleague } from '../requests/roster.ts';
import { OPEN_RUN } from '../requests/states.ts';
import { giveUp, stopWithRequests } from '../requests/stop.ts';
import { until } from '../requests/until.ts';
import type { Changes } from './changes.ts';
import { accept, acceptIssue, askForCompaction, type UserMessage, withComments } from './messages.ts';
import { type BranchOptions, prepareBranch } from './targeting.ts';

type NewConversation = ConversationOptions &
  BranchOptions &
  Partial<UserMessage> & { agentId?: string; cwd: string; home?: boolean };

/** Those below it that are stuck on the model that they inherited take the new one too. */
async function passModelDown(tx: Records, { id: parentId }: Conversation, model: string): Promise<void> {
  for (const child of await tx.conversations.all({ parentId })) {
    const last = await tx.runs.last({ conversationId: child.id });
    if (last?.status !== 'running' && last?.status !== 'failed') continue;
    await passModelDown(tx, await tx.conversations.update(child.id, { storedModel: model }), model);
  }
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
    if (options.undo) await this.#undoAll(await landedSince(store.read, point));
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

  async #undoAll(landed: Change[]): Promise<void> {
    for (const [at, { id }] of landed.entries())
      await this.#changes.act(id, { action: 'undo' }).catch((error: unknown) => {
        const undone = landed.slice(0, at).map(({ title }) => `"${title}"`);
        const more = at > 0 ? ` The later work on ${listed(undone)} has been undone, and can be landed again.` : '';
        throw new CadreError(codeOf(error), `${messageOf(error)} The conversation is as it was.${more}`);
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
