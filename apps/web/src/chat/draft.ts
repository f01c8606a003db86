import type { Attachment, Attempts } from '@cadre/protocol';
import { createLargePreference } from '../lib/large-preference.ts';
import { createPreference, createStore, type Store } from '../lib/store.ts';

export interface Unsent {
  text: string;
  attachments: Attachment[];
}

/** A message with the terms that hold for it alone. */
export interface Outgoing extends Unsent {
  plan: boolean;
  skipGate: boolean;
  attempts: Attempts | undefined;
}

export interface Draft {
  text: Store<string>;
  planFirst: Store<'on' | 'off'>;
  skipGate: Store<boolean>;
  attachments: Store<Attachment[]>;
  /** Messages that have left the composer and are not stored yet, oldest first. A reload puts them back in it. */
  outgoing: Store<Outgoing[]>;
}

const drafts = new Map<string, Draft>();

function inLines(texts: string[]): string {
  return texts.filter(Boolean).join('\n');
}

function createDraft(draftId: string): Draft {
  const outgoing = createStore<Outgoing[]>([]);
  const text = createPreference<string>(`draft ${draftId}`, '', (written) =>
    inLines([...outgoing.get().map((message) => message.text), written]),
  );
  const planFirst = createPreference<'on' | 'off'>(`plan first ${draftId}`, 'off', (chosen) =>
    outgoing.get().some(({ plan }) => plan) ? 'on' : chosen,
  );
  const attachments = createLargePreference<Attachment>(`attachments ${draftId}`, (attached) => [
    ...outgoing.get().flatMap((message) => message.attachments),
    ...attached,
  ]);
  // Setting a preference is what writes it.
  outgoing.subscribe(() => {
    text.set(text.get());
    planFirst.set(planFirst.get());
    attachments.set(attachments.get());
  });
  return { text, planFirst, skipGate: createStore(false), attachments, outgoing };
}

/** A conversation's draft has that conversation's id. */
export function draftOf(draftId: string): Draft {
  const draft = drafts.get(draftId) ?? createDraft(draftId);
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
  text.set(inLines([unsent.text, text.get()]));
  attachments.set([...unsent.attachments, ...attachments.get()]);
}
