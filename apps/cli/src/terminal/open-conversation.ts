import type { Cadre } from '@cadre/core';
import { CadreError, type Conversation, type ConversationOptions } from '@cadre/protocol';

export interface Opening extends ConversationOptions {
  agent?: string;
  cwd: string;
  new?: boolean;
  branch?: string;
  base?: string;
  pr?: boolean;
  issue?: number;
  yes?: boolean;
}

/** The home thread, unless a new conversation or a branch is asked for. With an issue, its first request has begun. */
export async function openConversation(cadre: Cadre, opening: Opening, text = ''): Promise<Conversation> {
  const { agent: agentId, cwd, mode, effort, model, delegate, base, pr, issue, yes } = opening;
  const common = { agentId, cwd, mode, effort, model, delegate, base };
  if (issue) return cadre.conversations.create({ ...common, branch: opening.branch, issue, pr, text, approveAll: yes });
  const branch = opening.branch ?? (pr ? (await cadre.branches.choices({ cwd, title: text })).suggested : undefined);
  if (branch === undefined && base !== undefined)
    throw new CadreError('invalid-input', 'A base is where a new branch begins, so name that branch too.');
  return cadre.conversations.create({ ...common, branch, home: !opening.new && branch === undefined });
}
