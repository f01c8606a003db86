import { describe, expect, test } from 'vitest';
import { say, sh, write } from '../support/script.ts';
import { openWorld } from '../support/world.ts';
import { hasTmux, inTerminal } from './tmux.ts';

/** Its install fails in the checkout alone, and only once that has a file named `broken`. */
async function withHeldDependency() {
  const install = 'test "$PWD" != $ROOT/project || { test ! -e broken && touch installed; }';
  const world = await openWorld({
    config: {
      agent: {
        verifyMaxRounds: 1,
        verifyCommands: ['test ! -e package.json'],
        worktrees: { setupCommands: [install] },
      },
    },
    script: { lead: [write('package.json', '{ "dependencies": { "left": "1" } }')] },
  });
  expect((await world.json('run', 'Go.')).changes).toMatchObject([{ status: 'held' }]);
  return world;
}

const LAND = ['changes', 'land', '--skip-gate'];

describe('landing work that has a new dependency', () => {
  test('with nobody to ask, leaves the install waiting and says so', async () => {
    const world = await withHeldDependency();
    expect(await world.json(...LAND)).toMatchObject({
      code: 3,
      outcome: 'Landed.',
      install: { status: 'needs_approval', commands: [expect.stringContaining('touch installed')] },
    });
    expect(world.file('installed')).toBeUndefined();
    await world.cadre('resume', '--yes');
    expect(world.file('installed')).toBe('');
  });

  test('with --yes, waits for the install though a server runs it', async () => {
    const world = await withHeldDependency();
    world.hire('other', { tier: 'team' });
    const server = await world.serve();
    await server.settled(await server.begin('Hello.', { agentId: 'other' }));
    const { code, stdout, stderr } = await world.cadre(...LAND, '--yes');
    expect([code, stdout, world.file('installed')]).toEqual([0, 'Landed.\n', '']);
    expect(stderr).toContain('installed in the checkout');
  });

  test.skipIf(!hasTmux)('on a terminal, asks, and reports an install that fails', async () => {
    const world = await withHeldDependency();
    world.put('broken', '');
    const land = inTerminal(world, LAND);
    await land.shows(/Landed\.[\s\S]*Install them in your checkout[\s\S]*\[y\]es or \[n\]o/);
    land.enter('y');
    await land.shows(/The work has landed, but[\s\S]*exit 1/);
  });
});

test.skipIf(!hasTmux)('in the chat, a landing names what it throws away, and a message sends it back', async () => {
  const world = await openWorld({
    config: { security: { allow: ['run_command'] } },
    script: { lead: [sh('git checkout README.md'), say('Tidied.'), sh('git status', { inCheckout: true })] },
  });
  world.put('README.md', 'My own edit.\n');
  const chat = inTerminal(world, ['chat']);
  await chat.shows('Write to lead');
  chat.enter('Go.');
  await chat.shows(/throws away your uncommitted edits to: README\.md\n.*sends the work back/);
  chat.enter('Look at my checkout first.');
  await chat.shows(/lead wants to run this in your checkout:\n +git status\n.*no sandbox/);
  expect(world.calls('lead')[2]?.text).toContain('Look at my checkout first.');
  expect(world.file('README.md')).toBe('My own edit.\n');
});
