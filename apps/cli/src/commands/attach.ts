import type { Cadre } from '@cadre/core';
import { CadreError, codeOf } from '@cadre/protocol';
import { converse, requireTerminal } from '../chat/converse.ts';
import type { Context } from '../installation.ts';

async function inLatest({ views }: Cadre, cwd: string, name: string | undefined): Promise<string> {
  const [latest] = await views.list({ cwd, limit: 1 });
  if (!latest) throw new CadreError('not-found', 'This project has no conversation yet. Start one with `cadre chat`.');
  if (!name) return latest.id;
  const { members } = await views.overview(latest.id);
  const member = members.findLast((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  if (member) return member.conversationId;
  const names = [...new Set(members.map((candidate) => candidate.name))].join(', ') || 'none';
  throw new CadreError('not-found', `${name} is neither a conversation’s id nor a member. The members are: ${names}.`);
}

async function find(cadre: Cadre, cwd: string, given: string | undefined): Promise<string> {
  if (!given) return inLatest(cadre, cwd, given);
  try {
    return (await cadre.views.transcript(given, { limit: 1 })).conversation.id;
  } catch (error) {
    if (codeOf(error) !== 'not-found') throw error;
    return inLatest(cadre, cwd, given);
  }
}

export async function attach({ cadre }: Context, given: string | undefined, { cwd }: { cwd: string }): Promise<void> {
  const id = await find(cadre, cwd, given?.trim());
  requireTerminal();
  await converse(cadre, id);
}
