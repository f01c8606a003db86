import { CadreError, type ConversationOptions } from '@cadre/protocol';
import type { Context } from '../installation.ts';
import { isInteractive } from '../terminal/ask.ts';
import { follow } from '../terminal/follow.ts';
import { readMessage } from '../terminal/message.ts';
import { offerGate } from '../terminal/offer-gate.ts';
import { tell } from '../terminal/output.ts';
import { finishWith } from '../terminal/report.ts';

interface Options extends ConversationOptions {
  agent?: string;
  cwd: string;
  new?: boolean;
  attach?: string[];
  skipGate?: boolean;
  plan?: boolean;
  yes?: boolean;
  json?: boolean;
}

export async function run({ cadre }: Context, words: string[], options: Options): Promise<void> {
  const { agent: agentId, cwd, mode, effort, model, delegate, skipGate, plan, yes, json } = options;
  const typed = words.join(' ');
  const text = typed === '-' ? await readMessage(process.stdin) : typed;
  if (!text.trim()) throw new CadreError('invalid-input', 'The message is empty.');
  const attachments =
    options.attach && (await (await import('../terminal/attachments.ts')).withFiles([], options.attach));
  for (const warning of cadre.projects.warnings(cwd)) tell(warning, 'yellow');

  const { id } = await cadre.conversations.create({ agentId, cwd, home: !options.new, mode, effort, model, delegate });
  if (!json) await offerGate(cadre, cwd, !yes && isInteractive());
  const requestId = await cadre.conversations.send(id, { text, attachments, skipGate, plan, approveAll: yes });
  if (requestId) await follow(cadre, [{ requestId, conversationId: id }], json);
  else await finishWith(cadre, [await cadre.requests.report(id)], json);
}
