import { Box, Text } from 'ink';
import { createElement as h, type ReactElement } from 'react';
import { nameOf } from '../terminal/activities.ts';
import { plain, styled } from '../terminal/output.ts';
import { choicesFor } from '../terminal/questions.ts';
import type { Controls } from './controls.ts';
import { keyHints, participantRows, taskRows, title } from './panels.ts';
import type { Session } from './session.ts';
import { type Passage, passagesOf } from './transcript.ts';
import { wrapped } from './viewport.ts';

interface Props {
  session: Session;
  controls: Controls;
  width: number;
  height: number;
}

/** Styles are applied here and not by Ink, which does not honour NO_COLOR. */
function oneRow([text, style]: Passage): string {
  const row = plain(text).replace(/[\n\t]/g, ' ');
  return style ? styled(style, row, process.stdout) : row;
}

function Rows({ rows, height = rows.length }: { rows: string[]; height?: number }): ReactElement {
  const texts = rows.map((row) => h(Text, { wrap: 'truncate' }, row || ' '));
  return h(Box, { flexDirection: 'column', flexShrink: 0, height }, ...texts);
}

function choices({ session, controls, width }: Props): string[] {
  const { question } = session.snapshot;
  if (!question) return [];
  const rows = question.text.split('\n').reduce((sum, line) => sum + Math.ceil((line.length + 1) / width), 0);
  const warning = rows > controls.viewport.height ? 'This does not fit: scroll up to read all of it.\n' : '';
  return wrapped([warning + choicesFor(question.approval.question), 'yellow'], width);
}

/** From the rule under the transcript to the foot of the screen. */
function footer(props: Props): string[] {
  const { session, controls, width, height } = props;
  const { snapshot, notice, picked } = session;
  const room = Math.max(2, Math.floor(height / 4));
  const rule = oneRow([(controls.viewport.isScrolled ? '── more below ' : '').padEnd(width, '─'), 'dim']);
  return [
    ...(controls.showsTasks ? [rule, ...taskRows(snapshot, room).map(oneRow)] : []),
    rule,
    ...(notice ? wrapped([notice, 'red'], width).slice(0, room) : []),
    ...choices(props),
    ...controls.composer.rows(oneRow([`${nameOf(picked)}> `, 'cyan']), width),
    ...participantRows(session, room).map(oneRow),
    oneRow([keyHints(snapshot), 'dim']),
  ];
}

export function Screen(props: Props): ReactElement {
  const { session, controls, width, height } = props;
  const below = footer(props);
  const room = Math.max(1, height - below.length - 1);
  return h(
    Box,
    { flexDirection: 'column', width, height, overflow: 'hidden' },
    h(Rows, { rows: [oneRow([title(session.snapshot), 'bold'])] }),
    h(Rows, { rows: controls.viewport.rows(passagesOf(session.snapshot), width, room), height: room }),
    h(Rows, { rows: below }),
  );
}
