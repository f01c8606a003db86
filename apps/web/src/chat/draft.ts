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

/** A conversation's draft has that conversation's id. */
export function draftOf(draftId: string): Draft {
  const draft = drafts.get(draftId) ?? {
    text: createPreference<string>(`draft ${draftId}`, ''),
    planFirst: createPreference<'on' | 'off'>(`plan first ${draftId}`, 'off'),
    attachments: createLargePreference<Attachment>(`attachments ${draftId}`),
  };
  drafts.set(draftId, draft);
  return draft;
}

/** Empties the draft, and gives what it held. */
export function takeDraft(draftId: string): Unsent {
  const { text, attachments } = draftOf(draftId);
  const unsent = { text: text.get(), attachments: attachments.get() };
  text.set('');
  attachments.set([]);
  return unsent;
}

/** Puts a message before whatever is being written. */
export function returnToDraft(draftId: string, unsent: Unsent): void {
  const { text, attachments } = draftOf(draftId);
  text.set([unsent.text, text.get()].filter(Boolean).join('\n'));
  attachments.set([...unsent.attachments, ...attachments.get()]);
}
