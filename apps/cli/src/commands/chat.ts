import { join } from 'node:path';
import type { Config } from '@cadre/protocol';
import { converse, requireTerminal } from '../chat/converse.ts';
import { Panes } from '../chat/panes.ts';
import type { Context } from '../installation.ts';
import { offerGate } from '../terminal/offer-gate.ts';
import { type Opening, openConversation } from '../terminal/open-conversation.ts';

interface Options extends Opening {
  teammateMode?: Config['teammateMode'];
}

export async function chat({ cadre, root }: Context, options: Options): Promise<void> {
  const { cwd, pr, teammateMode = cadre.projects.teammateMode() } = options;
  requireTerminal();
  await offerGate(cadre, cwd, true);
  const { id } = await openConversation(cadre, options);

  const isInTmux = Boolean(process.env.TMUX && process.env.TMUX_PANE);
  const notices = [...cadre.projects.warnings(cwd)];
  for (const { title, conversationId } of await cadre.requests.leftIn(cwd))
    if (conversationId !== id) notices.push(`"${title}" is unfinished. Go on with it: cadre attach ${conversationId}`);
  if (teammateMode === 'tmux' && !isInTmux) notices.unshift('This is not inside tmux, so members are shown here.');
  const hasPanes = isInTmux && teammateMode !== 'in-process';
  const panes = hasPanes ? new Panes(join(root, 'bin/cadre.cjs'), cadre.places.home) : undefined;
  await converse(cadre, id, { notices, panes, pr });
}
