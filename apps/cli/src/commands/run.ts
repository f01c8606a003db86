import { CadreError } from '@cadre/protocol';
import type { Context } from '../installation.ts';
import { isInteractive } from '../terminal/ask.ts';
import { readAttempts } from '../terminal/attempts.ts';
import { follow } from '../terminal/follow.ts';
import { readMessage } from '../terminal/message.ts';
import { offerGate } from '../terminal/offer-gate.ts';
import { type Opening, openConversation } from '../terminal/open-conversation.ts';
import { tell } from '../terminal/output.ts';
import { finishWith } from '../terminal/report.ts';

interface Options extends Opening {
  attach?: string[];
  skipGate?: boolean;
  plan?: boolean;
  attempts?: string;
  yes?: boolean;
  json?: boolean;
}

export async function run({ cadre }: Context, words: string[], options: Options): Promise<void> {
  const { cwd, attach, issue, pr, skipGate, plan, yes, json } = options;
  const attempts = options.attempts === undefined ? undefined : readAttempts(options.attempts);
  const typed = words.join(' ');
  const text = typed === '-' ? await readMessage(process.stdin) : typed;
  if (!text.trim() && !issue)
    throw new CadreError('invalid-input', 'The message is empty. Write: cadre run "WHAT TO DO"');
  const attachments = attach && (await (await import('../terminal/attachments.ts')).withFiles([], attach));
  for (const warning of cadre.projects.warnings(cwd)) tell(warning, 'yellow');
  if (!json) await offerGate(cadre, cwd, !yes && isInteractive());

  const message = { text, attachments, skipGate, plan, pr, attempts, approveAll: yes };
  const { id, requestId: begun, mode } = await openConversation(cadre, options, message);
  if (!json && !options.mode && mode !== 'auto')
    tell(`This thread is in ${mode} mode. --mode auto changes that.`, 'dim');
  const requestId = issue ? begun : await cadre.conversations.send(id, message);
  if (requestId) await follow(cadre, [{ requestId, conversationId: id }], json);
  else await finishWith(cadre, [await cadre.requests.report(id)], json);
}
