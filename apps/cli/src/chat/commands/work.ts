import { headline } from '@cadre/core';
import { CadreError } from '@cadre/protocol';
import { latestLanded, stateOf } from '../../terminal/changes.ts';
import { styleOfDiffLine } from '../../terminal/diff.ts';
import type { Passage } from '../passage.ts';
import { ownBranch } from './branches.ts';
import type { Chat, Command } from './command.ts';

const MAX_LINES = 2000;
const MAX_COLUMNS = 500;

function diffPassages(diff: string, showsAll: string): Passage[] {
  const lines = diff.trimEnd().split('\n');
  const shown = lines
    .slice(0, MAX_LINES)
    .map(
      (line): Passage => [line.length > MAX_COLUMNS ? `${line.slice(0, MAX_COLUMNS)}…` : line, styleOfDiffLine(line)],
    );
  return lines.length > MAX_LINES
    ? [...shown, [`The rest is left out. \`${showsAll}\` shows it all.`, 'yellow']]
    : shown;
}

/** Of the latest request that changed anything. */
async function showLatestWork({ cadre, session, show }: Chat): Promise<void> {
  const pieces = session.snapshot.overview.changes.filter(
    ({ status }) => status !== 'merged' && status !== 'discarded',
  );
  for (const requestId of new Set(pieces.map((piece) => piece.requestId).reverse())) {
    const own = pieces.filter((piece) => piece.requestId === requestId);
    const shown = (await Promise.all(own.map(({ id }) => cadre.changes.show(id)))).filter(({ diff }) => diff);
    if (shown.length === 0) continue;
    return show(
      shown.flatMap(({ change, diff }) => [
        [`${change.title} (by ${change.agent}: ${stateOf(change)})`, 'yellow'],
        ...diffPassages(diff, `cadre changes show ${change.id}`),
      ]),
    );
  }
  session.say('Nothing has been changed in this conversation.');
}

async function showDiff(chat: Chat): Promise<void> {
  const { cadre, session, show } = chat;
  const { branch } = session.snapshot.self;
  const diff = branch && !session.isAtWork && (await cadre.branches.show(await ownBranch(chat))).diff;
  return diff ? show(diffPassages(diff, `cadre branches show ${branch}`)) : showLatestWork(chat);
}

async function undo({ cadre, session }: Chat): Promise<void> {
  const landed = latestLanded(session.snapshot.overview.changes);
  if (!landed) throw new CadreError('conflict', 'Nothing has landed from this conversation that could be undone.');
  session.say(`Undoing ${headline(landed.files.join(', '))}…`);
  await cadre.changes.act(landed.id, { action: 'undo' });
  session.say(`Undone. \`cadre changes land ${landed.id}\` brings it back.`);
}

export const WORK_COMMANDS: Command[] = [
  { name: '/diff', does: 'Show the latest request’s work, or the branch’s', run: showDiff },
  { name: '/undo', does: 'Take the latest landing back', isForLead: true, run: undo },
];
