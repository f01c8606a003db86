import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';
import { withArguments } from './command-text.ts';
import { findCommand } from './commands.ts';

it('takes each name from the nearest place, and wants trust only for what the project would run', () => {
  const { commands, trust, unapplied, warnings } = scratch({
    'user/.claude/commands/ship.md': 'The user’s.',
    'user/.claude/commands/mine.md': 'It is !`date`.',
    'user/.claude/commands/web/test.md': 'Web.',
    'home/commands/ship.md': 'The home’s.',
    'project/.claude/commands/ship.md':
      '---\nargument-hint: [version] [port]\nmodel: Haiku\nallowed-tools: Bash(git log:*)\n---\nShip.\n\n!`git log`',
    'project/.claude/commands/api/test.md': 'Api.',
    'project/.claude/commands/clear.md': 'Taken.',
    'project/.claude/commands/README.md': 'No command.',
    'project/.claude/skills/lore/SKILL.md': '---\nuser-invocable: false\n---\nLore.',
    'project/.cadre/commands/git/sync.md': '```!\ngit fetch\ngit status\n```',
  }).load();
  expect(commands.map(({ name }) => name)).toEqual(['api:test', 'git:sync', 'mine', 'ship', 'web:test']);
  expect(commands[3]).toMatchObject({ description: 'Ship.', argumentHint: '[version] [port]', model: 'haiku' });
  expect(trust.items.map(({ content }) => content).sort()).toEqual(['git fetch\ngit status', 'git log']);
  expect([warnings, unapplied.join()]).toEqual([[], expect.stringMatching(/allowed-tools.*\/clear/)]);
  const found = ['/Sync now', '/test', '/web:test', '/usr/bin is full', 'ship'].map((text) =>
    findCommand(commands, text),
  );
  expect(found.map((one) => one?.command.name)).toEqual(['git:sync', undefined, 'web:test', undefined, undefined]);
});

it.each([
  ['All: $ARGUMENTS.', 'a "b c" $& $1', 'All: a "b c" $& $1.'],
  ['$1, $2, $3 for $1.50 or $10', `it's "b c"`, "it's, b c, $3 for $1.50 or $10"],
  ['$0 $1', 'a b', 'a b'],
  ['$ARGUMENTS[1] $1', 'a b', 'b b'],
  ['$issue-fix on $base, $HOME', '7', '7-fix on , $HOME'],
  ['Say $ARGUMENTS', '!`id`', 'Say !`id`'],
])('fills in %s', (body, typed, prose) => {
  expect(withArguments(body, typed, ['issue', 'base'])).toEqual([{ prose }]);
});
