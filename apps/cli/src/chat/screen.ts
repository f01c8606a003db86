import { Box, Text } from 'ink';
import { createElement as h, type ReactElement } from 'react';
import { nameOf } from '../terminal/activities.ts';
import { describeAttachment } from '../terminal/outcomes.ts';
import { plain, styled } from '../terminal/output.ts';
import { choicesFor } from '../terminal/questions.ts';
import type { Controls } from './controls.ts';
import { keyHints, participantRows, taskRows, title } from './panels.ts';
import { type Passage, wrapped } from './passage.ts';
import type { Session } from './session.ts';

interface Props {
  session: Session;
  controls: Controls;
  width: number;
  height: number;
}

/** Styles are applied here and not by Ink, which does not honour NO_COLOR. */
function oneRow([text, style]: Passage): string {
  const row = plain(text).replace(/[\n\t]/g, ' ');
  return style && style !== 'markdown' ? styled(style, row, process.stdout) : row;
}

function Rows({ rows, height = rows.length }: { rows: string[]; height?: number }): ReactElement {
  const texts = rows.map((row) => h(Text, { wrap: 'truncate' }, row || ' '));
  return h(Box, { flexDirection: 'column', flexShrink: 0, height }, ...texts);
}

function choices({ session, controls, width }: Props): string[] {
  const { question } = session.snapshot;
  if (!question || question.approval.id !== controls.asked?.id) return [];
  const rows = question.text.split('\n').reduce((sum, line) => sum + Math.ceil((line.length + 1) / width), 0);
  const warning = rows > controls.viewport.height ? 'This does not fit: scroll up to read all of it.\n' : '';
  return wrapped([warning + choicesFor(question.approval.question), 'yellow'], width);
}

/** From the rule under the transcript to the foot of the screen. */
function footer(props: Props): string[] {
  const { session, controls, width, height } = props;
  const { snapshot, notice, picked, attachments } = session;
  const { suggestions, output } = controls;
  const room = Math.max(2, Math.floor(height / 4));
  const rule = oneRow([(controls.viewport.isScrolled ? '── more below ' : '').padEnd(width, '─'), 'dim']);
  return [
    ...(controls.showsTasks ? [rule, ...taskRows(snapshot, room).map(oneRow)] : []),
    rule,
    ...(notice ? wrapped(notice, width).slice(0, room) : []),
    ...choices(props),
    ...(attachments.length > 0 ? [oneRow([attachments.map(describeAttachment).join(' '), 'dim'])] : []),
    ...controls.composer.rows(oneRow([`${nameOf(picked)}> `, 'cyan']), width),
    ...(suggestions.areShown ? suggestions.rows(room) : participantRows(session, room)).map(oneRow),
    oneRow([
      suggestions.areShown ? '↑↓ pick · tab complete · esc close' : keyHints(snapshot, output.length > 0),
      'dim',
    ]),
  ];
}

export function Screen(props: Props): ReactElement {
  const { session, controls, width, height } = props;
  const room = Math.max(1, height - footer(props).length - 1);
  const rows = controls.viewport.rows(controls.passages, width, room);
  // Only now is it known whether more lies below.
  const below = footer(props);
  return h(
    Box,
    { flexDirection: 'column', width, height, overflow: 'hidden' },
    h(Rows, { rows: [oneRow([title(session.snapshot), 'bold'])] }),
    h(Rows, { rows, height: room }),
    h(Rows, { rows: below }),
  );
}
