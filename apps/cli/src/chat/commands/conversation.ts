import { headline } from '@cadre/core';
import { CadreError } from '@cadre/protocol';
import { describeDeleting, rename } from '../../terminal/conversations.ts';
import type { Passage } from '../passage.ts';
import type { Chat, Command } from './command.ts';

const PAGE = 1000;
const MAX_LISTED = 15;

/** The user's latest messages, latest first. */
async function ownMessages({ cadre, session }: Chat, count: number): Promise<{ seq: number; text: string }[]> {
  const found: { seq: number; text: string }[] = [];
  for (let before: number | undefined; ; ) {
    const { entries, hasEarlier } = await cadre.views.transcript(session.snapshot.self.id, { before, limit: PAGE });
    for (const { seq, entry } of entries.toReversed())
      if (entry.kind === 'message' && entry.source === 'user') found.push({ seq, text: entry.text });
    if (found.length >= count || !hasEarlier) return found.slice(0, count);
    before = entries[0]?.seq;
  }
}

async function listMessages(chat: Chat, name: string): Promise<void> {
  const messages = await ownMessages(chat, MAX_LISTED);
  if (messages.length === 0) throw new CadreError('conflict', 'You have written nothing here to go back to.');
  chat.show([
    [`${name} N goes back to just before that message. ${name} N undo also undoes what has landed since.`],
    ...messages.map(({ text }, index): Passage => [`${String(index + 1).padStart(4)}  ${headline(text)}`]).reverse(),
  ]);
}

async function goBack(chat: Chat, name: '/rewind' | '/fork', argument: string): Promise<void> {
  if (!argument) return listMessages(chat, name);
  const { cadre, session, draft } = chat;
  const [, number = 0, undo] = /^(\d+)(\s+undo)?$/.exec(argument) ?? [];
  const message = (await ownMessages(chat, Number(number)))[Number(number) - 1];
  if (!message) throw new CadreError('invalid-input', `Write ${name} N or ${name} N undo. ${name} lists the numbers.`);
  const from = session.snapshot.self.id;
  const fork = name === '/fork';
  const { id, text } = await cadre.conversations.rewind(from, { seq: message.seq, fork, undo: Boolean(undo) });
  await session.moveTo(id);
  draft(text);
  const files = undo ? 'What landed since is undone.' : 'The files are as they were.';
  session.say(fork ? `This is a copy; \`cadre attach ${from}\` opens the first. ${files}` : `Rewound. ${files}`);
}

async function retitle({ cadre, session }: Chat, typed: string): Promise<void> {
  const { title } = await rename(cadre, session.snapshot.self.id, typed);
  session.say(`It is now called “${title}”.`);
}

async function remove({ cadre, session, show }: Chat, word: string): Promise<void> {
  const { self } = session.snapshot;
  if (word !== 'yes') return show([[`${describeDeleting(self)} To do it, write /delete yes`, 'yellow']]);
  session.say('Deleting…');
  await cadre.conversations.remove(self.id);
  session.say('Deleted. The thread starts afresh.');
}

export const CONVERSATION_COMMANDS: Command[] = [
  { name: '/compact', does: 'Summarise the history, to make room', run: ({ session }) => session.order('/compact') },
  { name: '/clear', does: 'Start afresh', run: ({ session }) => session.order('/clear') },
  {
    name: '/rewind',
    takes: '[N [undo]]',
    does: 'Go back to one of your messages',
    isForLead: true,
    run: (chat, argument) => goBack(chat, '/rewind', argument),
  },
  {
    name: '/fork',
    takes: '[N [undo]]',
    does: 'Go back to one in a copy of this conversation',
    isForLead: true,
    run: (chat, argument) => goBack(chat, '/fork', argument),
  },
  { name: '/rename', takes: 'TITLE', does: 'Rename this conversation', isForLead: true, run: retitle },
  { name: '/delete', takes: '[yes]', does: 'Delete this conversation', isForLead: true, run: remove },
];
