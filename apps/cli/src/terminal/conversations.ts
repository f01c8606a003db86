import type { Cadre } from '@cadre/core';
import { CadreError, type Conversation, type ConversationSummary } from '@cadre/protocol';

const MAX_TITLE = 200;

export function titleOf({ title, kind }: Conversation): string {
  return title || (kind === 'home' ? 'Home thread' : 'Untitled');
}

export function stateOf({ state, halt, wait }: ConversationSummary): string {
  if (state === 'needs_approval') return 'waits for you';
  if (state === 'running') return wait ? 'waits for its model' : 'at work';
  return halt ? 'stopped' : 'idle';
}

export function describeDeleting(conversation: Conversation): string {
  return `All that was said in “${titleOf(conversation)}”, and remembered from it, will be gone for good. Its landed and held work stays.`;
}

export function rename({ conversations }: Cadre, id: string, typed: string): Promise<Conversation> {
  const title = typed.trim().replace(/\s+/g, ' ');
  if (!title || title.length > MAX_TITLE)
    throw new CadreError('invalid-input', `Give its new title, of at most ${MAX_TITLE} characters.`);
  return conversations.update(id, { title });
}
