import type { Attachment } from '@cadre/protocol';
import { createPreference, createStore, type Store } from '../lib/store.ts';

export interface Draft {
  text: Store<string>;
  planFirst: Store<'on' | 'off'>;
  /** Too large for the browser's storage, so these last only until a reload. */
  attachments: Store<Attachment[]>;
}

const drafts = new Map<string, Draft>();

export function draftOf(conversationId: string): Draft {
  const draft = drafts.get(conversationId) ?? {
    text: createPreference<string>(`draft ${conversationId}`, ''),
    planFirst: createPreference<'on' | 'off'>(`plan first ${conversationId}`, 'off'),
    attachments: createStore<Attachment[]>([]),
  };
  drafts.set(conversationId, draft);
  return draft;
}
