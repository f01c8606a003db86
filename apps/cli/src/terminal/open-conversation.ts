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
}

type Message = Parameters<Cadre['conversations']['send']>[1];

/** The home thread, unless a new conversation or a branch is asked for. With an issue, the message has been sent. */
export async function openConversation(cadre: Cadre, opening: Opening, message?: Message): Promise<Conversation> {
  const { agent: agentId, cwd, mode, effort, model, delegate, base, pr, issue } = opening;
  const common = { agentId, cwd, mode, effort, model, delegate, base };
  if (issue) return cadre.conversations.create({ ...common, ...message, branch: opening.branch, issue, pr });
  const suggest = async (): Promise<string> =>
    (await cadre.branches.choices({ cwd, title: message?.text ?? '' })).suggested;
  const branch = opening.branch ?? (pr ? await suggest() : undefined);
  if (branch === undefined && base !== undefined)
    throw new CadreError('invalid-input', 'A base is where a new branch begins, so name that branch too.');
  return cadre.conversations.create({ ...common, branch, pr, home: !opening.new && branch === undefined });
}
