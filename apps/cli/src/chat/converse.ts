import { setTimeout as sleep } from 'node:timers/promises';
import type { Cadre } from '@cadre/core';
import { CadreError } from '@cadre/protocol';
import { askedToEnd } from '../signals.ts';
import { FRAME_MS, tell } from '../terminal/output.ts';
import type { FullScreen } from './full-screen.ts';
import { activeMembers, type Panes } from './panes.ts';
import { Session } from './session.ts';

/** Ink and React read these as they load: Ink draws nothing under CI, and both slow down for development. */
const FOR_INK = { NODE_ENV: 'production', DEV: 'false', CI: 'false', CONTINUOUS_INTEGRATION: 'false' };

async function loadFullScreen(): Promise<typeof FullScreen> {
  const before = { ...process.env };
  Object.assign(process.env, FOR_INK);
  try {
    return (await import('./full-screen.ts')).FullScreen;
  } finally {
    for (const name of Object.keys(FOR_INK)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

export function requireTerminal(): void {
  if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') return;
  throw new CadreError('invalid-input', 'The chat needs a terminal. In a script or a pipe, use `cadre run`.');
}

interface Options {
  notices?: string[];
  panes?: Panes;
  pr?: boolean;
}

/** Shows a conversation until the user leaves, or, for a member, until it is no longer in a team. */
export async function converse(cadre: Cadre, id: string, { notices = [], panes, pr }: Options = {}): Promise<void> {
  const Screen = await loadFullScreen();
  const session = await Session.open(cadre, id);
  session.wantsPullRequest = pr;
  if (notices.length > 0) session.say(notices.join('\n'));
  const isInTeam = (): boolean => activeMembers(session.snapshot.overview).includes(id);
  const wasInTeam = isInTeam();
  const leaving = new AbortController();
  const screen = new Screen(session, () => leaving.abort());
  void askedToEnd().then(screen.leave);

  try {
    while (!leaving.signal.aborted && !session.isDeleted && isInTeam() === wasInTeam) {
      await session.refresh();
      await session.attempt(() => panes?.showOnly(activeMembers(session.snapshot.overview)));
      await screen.update();
      await sleep(FRAME_MS);
    }
  } finally {
    screen.close();
    await panes?.showOnly([]);
  }
  const { self } = session.snapshot;
  if (session.isDeleted) tell('The conversation has been deleted.');
  else if (session.isAtWork && !self.parentId)
    tell(`Unfinished work is kept. Go on with \`cadre attach ${self.id}\` or \`cadre resume\`.`);
}
