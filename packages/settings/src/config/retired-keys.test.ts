import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const configWith = (always) => `agent:\n  worktrees:\n    always: ${always}\n    setupCommands: [make]\n`;

it.each([
  ['home/config.yaml', true],
  ['home/config.yaml', false],
  ['project/.cadre/config.yaml', true],
  ['project/.cadre/config.yaml', false],
])('%s loads with agent.worktrees.always: %s, and one warning', (file, always) => {
  const world = scratch({ [file]: configWith(always) });
  const { config, warnings } = world.load();
  expect(config.agent.worktrees).toEqual({ setupCommands: [expect.objectContaining({ command: 'make' })] });
  expect(warnings).toEqual([expect.stringMatching(/agent\.worktrees\.always .* Delete the key\.$/)]);
  expect(warnings[0]).toContain(`${world.path(file)}:3: `);
});

it('a file that has the key can still be edited', () => {
  const world = scratch({ 'home/config.yaml': configWith(true), 'project/.cadre/config.yaml': configWith(true) });
  world.files.saveBudget({ dailyUsd: 5 });
  world.files.editGate(world.path('project'), [[0, 'npm test']]);
  expect(world.load().config).toMatchObject({
    budget: { dailyUsd: 5 },
    agent: { verifyCommands: [{ command: 'npm test' }] },
  });
});
