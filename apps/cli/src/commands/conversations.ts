import type { Cadre } from '@cadre/core';
import { CadreError, type ConversationSummary, type ResponseOf } from '@cadre/protocol';
import { EXIT_CODES } from '../exit-codes.ts';
import type { Context } from '../installation.ts';
import { confirm, isInteractive } from '../terminal/ask.ts';
import { describeDeleting, rename, stateOf, titleOf } from '../terminal/conversations.ts';
import { tellOfUnfinished } from '../terminal/halts.ts';
import { plain, print, printJson, printTable, tell } from '../terminal/output.ts';

const MAX_LISTED = 500;

interface Options {
  cwd: string;
  search?: string;
  yes?: boolean;
  json?: boolean;
}

async function list(cadre: Cadre, cwd: string, all: ResponseOf<'GET /conversations'>['conversations']): Promise<void> {
  if (all.length === 0) tell('No conversation was found in this project.');
  printTable(all.map((one) => [one.id, one.agentId, stateOf(one), titleOf(one), one.match?.excerpt ?? '']));
  await tellOfUnfinished(cadre, cwd);
}

async function pick(
  { views }: Cadre,
  all: ConversationSummary[],
  id: string | undefined,
): Promise<ConversationSummary> {
  if (!id) throw new CadreError('invalid-input', 'Say which conversation. `cadre conversations` lists their ids.');
  const [only, ...others] = all.filter((one) => one.id.endsWith(id));
  if (only && others.length > 0)
    throw new CadreError('invalid-input', `Say which: ${[only, ...others].map((one) => one.id).join(', ')}.`);
  // A whole id is also found from outside its project.
  return only ?? (await views.transcript(id, { limit: 1 })).conversation;
}

async function remove(cadre: Cadre, conversation: ConversationSummary, { yes, json }: Options): Promise<void> {
  const warning = plain(describeDeleting(conversation));
  if (!yes && !(isInteractive() && (await confirm(`${warning} Delete it?`)))) {
    process.exitCode = EXIT_CODES.needs_approval;
    return tell('Not deleted. With --yes it is deleted without asking.');
  }
  await cadre.conversations.remove(conversation.id);
  return json ? printJson({ deleted: conversation.id }) : print(`Deleted “${titleOf(conversation)}”.`);
}

export async function conversations(
  { cadre }: Context,
  action: 'list' | 'rename' | 'delete',
  id: string | undefined,
  words: string[],
  options: Options,
): Promise<void> {
  const all = await cadre.views.list({ cwd: options.cwd, q: options.search, limit: MAX_LISTED });
  if (action === 'list') return options.json ? printJson({ conversations: all }) : list(cadre, options.cwd, all);
  const conversation = await pick(cadre, all, id);
  if (action === 'delete' && words.length > 0)
    throw new CadreError('invalid-input', 'Delete one conversation at a time.');
  if (action === 'delete') return remove(cadre, conversation, options);
  const renamed = await rename(cadre, conversation.id, words.join(' '));
  return options.json ? printJson(renamed) : print('Renamed.');
}
