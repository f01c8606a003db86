import { join } from 'node:path';
import type { Config, ConversationOptions } from '@cadre/protocol';
import { converse, requireTerminal } from '../chat/converse.ts';
import { Panes } from '../chat/panes.ts';
import type { Context } from '../installation.ts';
import { offerGate } from '../terminal/offer-gate.ts';

interface Options extends ConversationOptions {
  agent?: string;
  cwd: string;
  new?: boolean;
  teammateMode?: Config['teammateMode'];
}

export async function chat({ cadre, root }: Context, options: Options): Promise<void> {
  const { agent: agentId, cwd, mode, effort, model, delegate, teammateMode = cadre.projects.teammateMode() } = options;
  requireTerminal();
  const { id } = await cadre.conversations.create({ agentId, cwd, home: !options.new, mode, effort, model, delegate });
  await offerGate(cadre, cwd, true);

  const isInTmux = Boolean(process.env.TMUX && process.env.TMUX_PANE);
  const notices = [...cadre.projects.warnings(cwd)];
  if (teammateMode === 'tmux' && !isInTmux) notices.unshift('This is not inside tmux, so members are shown here.');
  const hasPanes = isInTmux && teammateMode !== 'in-process';
  await converse(cadre, id, notices, hasPanes ? new Panes(join(root, 'bin/cadre.mjs'), cadre.places.home) : undefined);
}
