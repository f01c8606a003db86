import { expect, test } from 'vitest';
import { delegate, inOneReply, read, sh, use, write } from './support/script.ts';
import { openWorld, WRITER } from './support/world.ts';

test('a Claude Code subagent runs with the project’s instructions, skill, hook and deny rules', async () => {
  const guard = {
    matcher: 'Write',
    hooks: [{ type: 'command', command: 'grep -q locked.txt && { echo "It is locked." >&2; exit 2; }; exit 0' }],
  };
  const world = await openWorld({
    files: {
      'CLAUDE.md': 'Use tabs.\n',
      'private/plans.txt': 'plum',
      '.claude/agents/scribe.md':
        '---\nname: scribe\ndescription: Use when: notes are due\ntools: Read, Write, Bash\n---\n[[agent:scribe]]\n',
      '.claude/skills/release/SKILL.md': '---\ndescription: How to release\n---\nTag first.\n',
      '.claude/settings.json': JSON.stringify({
        hooks: { PreToolUse: [guard] },
        permissions: { deny: ['Read(private/**)', 'Bash(git push*)'] },
      }),
    },
    script: {
      lead: [delegate('scribe')],
      scribe: [
        inOneReply(
          use('load_skill', { name: 'Release' }),
          write('locked.txt', 'x'),
          read('private/plans.txt'),
          sh('true && git push'),
          write('free.txt', 'x'),
        ),
      ],
    },
  });
  await world.cadre('trust', '--yes');
  await world.run();
  expect(world.calls('scribe')[0]?.system).toMatch(/Use tabs.*How to release/s);
  expect(world.calls('scribe')[1]?.results).toEqual(
    [/Tag first.* \.claude\/skills\/release/s, /It is locked/, /deny rule/, /deny rule/, /Created/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

test('worktrees get their setup and included files, the gate runs in verifyCwd, and a failed setup is named as one', async () => {
  const agent = (setup: string) => ({
    verifyCommands: ['test -f ../.env && test -f ../deps/lib'],
    verifyCwd: 'app',
    worktrees: { setupCommands: [setup] },
  });
  const world = await openWorld({
    agents: { a: WRITER },
    config: { agent: agent('mkdir -p deps && touch deps/lib') },
    files: { '.gitignore': '.env\ndeps/\n', '.worktreeinclude': '.env\n', '.env': 'A=1\n', 'app/main.js': '' },
    script: { lead: [delegate('a')], a: [() => write('a.txt', String(world.calls('a').length))] },
  });
  expect([
    (await world.run('Go.', '--new')).status,
    world.git('status', '--porcelain'),
    world.file('deps/lib'),
  ]).toEqual(['completed', '?? a.txt\n', undefined]);
  world.configure({ agent: agent('echo "No registry." >&2; exit 1') });
  expect((await world.run('Go.', '--new')).changes).toMatchObject([
    { status: 'held', reason: expect.stringMatching(/setup failed.*No registry/s) },
  ]);
});
