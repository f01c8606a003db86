import { type Agent, CadreError, type Conversation, type Request } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import type { Location } from '../base/location.ts';
import { headline } from '../base/text.ts';

const MAX_DEPTH = 5;

type Essentials = Pick<Conversation, 'kind' | 'agentId' | 'title'> & Partial<Conversation>;
/** A child gets the model on which the delegating turn ran, and the effort that it asked for. */
export type Inheritance = Pick<Conversation, 'storedModel' | 'inheritedEffort'>;

export function addConversation(
  tx: Records,
  { project, checkout }: Location,
  fields: Essentials,
): Promise<Conversation> {
  const id = newId();
  const now = Date.now();
  return tx.conversations.add({
    id,
    project,
    checkout,
    parentId: null,
    parentCallId: null,
    branch: null,
    isDeleted: false,
    rootId: id,

    mode: 'auto',
    delegate: false,
    pickedModel: null,
    pickedEffort: null,
    storedModel: null,
    inheritedEffort: null,
    requestId: null,
    createdAt: now,
    updatedAt: now,
    ...fields,
  });
}

export function addChild(
  tx: Records,
  parent: Conversation,
  requestId: string,
  fields: Essentials,
): Promise<Conversation> {
  const mode = parent.mode === 'solo' ? 'solo' : 'auto';
  return addConversation(tx, parent, {
    parentId: parent.id,
    rootId: parent.rootId,
    branch: parent.branch,
    requestId,
    mode,
    // Or a lead could get round delegate mode by starting a copy of itself.
    delegate: parent.delegate && fields.agentId === parent.agentId && fields.kind !== 'member',

    ...fields,
  });
}

export async function homeThread(tx: Records, location: Location, { id, name }: Agent): Promise<Conversation> {
  const existing = await tx.conversations.last({
    project: location.project,
    kind: 'home',
    agentId: id,
    isDeleted: false,
  });
  return existing ?? addConversation(tx, location, { kind: 'home', agentId: id, title: name });
}

export function addRequest(
  tx: Records,
  conversation: Conversation,
  text: string,
  { isCard = false }: Partial<Request> = {},
): Promise<Request> {
  return tx.requests.add({
    id: newId(),
    conversationId: conversation.id,
    checkout: conversation.checkout,
    title: headline(text),
    pid: process.pid,
    settled: false,
    halted: null,
    error: null,
    approveAll: false,
    skipGate: false,
    needsPlan: false,
    isCard,
    publishes: null,
    runs: 0,
    raisedBudget: {},
    routedModel: null,
    createdAt: Date.now(),
  });
}

/** The conversation and its ancestors, nearest first. */
export async function lineage(records: Records, conversation: Conversation): Promise<Conversation[]> {
  const { parentId } = conversation;
  return [conversation, ...(parentId ? await lineage(records, await records.conversations.get(parentId)) : [])];
}

export function requireRoomBelow(chain: Conversation[]): void {
  if (chain.length > MAX_DEPTH) {
    throw new CadreError(
      'invalid-input',
      `Delegation is already ${MAX_DEPTH} levels deep. Do this yourself, or report what is needed.`,
    );
  }
}

export async function requireConversation(records: Records, id: string): Promise<Conversation> {
  const conversation = await records.conversations.get(id);
  if (conversation.isDeleted) throw new CadreError('not-found', 'This conversation has been deleted.');
  return conversation;
}
