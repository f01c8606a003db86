import type { Attachment } from '@cadre/protocol';
import { createLargePreference } from '../lib/large-preference.ts';
import { createPreference, type Store } from '../lib/store.ts';

export interface Draft {
  text: Store<string>;
  planFirst: Store<'on' | 'off'>;
  attachments: Store<Attachment[]>;
}

export interface Unsent {
  text: string;
  attachments: Attachment[];
}

const drafts = new Map<string, Draft>();

export function draftOf(conversationId: string): Draft {
  const draft = drafts.get(conversationId) ?? {
    text: createPreference<string>(`draft ${conversationId}`, ''),
    planFirst: createPreference<'on' | 'off'>(`plan first ${conversationId}`, 'off'),
    attachments: createLargePreference<Attachment>(`attachments ${conversationId}`),
  };
  drafts.set(conversationId, draft);
  return draft;
}

/** Empties the draft, and gives what it held. */
export function takeDraft(conversationId: string): Unsent {
  const { text, attachments } = draftOf(conversationId);
  const unsent = { text: text.get(), attachments: attachments.get() };
  text.set('');
  attachments.set([]);
  return unsent;
}

/** Puts a message before whatever is being written. */
export function returnToDraft(conversationId: string, unsent: Unsent): void {
  const { text, attachments } = draftOf(conversationId);
  text.set([unsent.text, text.get()].filter(Boolean).join('\n'));
  attachments.set([...unsent.attachments, ...attachments.get()]);
}
