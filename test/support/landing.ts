import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { Change } from '@cadre/protocol';
import { needsSandbox, type ScriptedReply } from '@cadre/testkit';
import { eventually, type Step, say, use } from './script.ts';
import { openWorld, type World, type WorldOptions, WRITER } from './world.ts';

export const HAS_SANDBOX = needsSandbox();
export const LINES = Array.from({ length: 20 }, (_, n) => `line ${n};\n`).join('');
export const NOTHING_BAD = '! grep -s bad *.txt | grep .';
export const DONE = say('Done.');
export const FAILS = { status: 401, error: { message: 'No' } };

/** A line for a gate or a command that waits until the test calls `release`. */
export const PAUSE = 'touch "$HOME/signals/began"; until test -f "$HOME/signals/go"; do sleep 0.05; done';
export const paused = (world: World) => eventually(() => signal(world, 'began') === '');
export const release = (world: World) => world.put('../user/signals/go', '');
export const signal = (world: World, name: string) => world.file(`../user/signals/${name}`);

export const gate = (command: string | object, more = {}) => ({ agent: { verifyCommands: [command], ...more } });
export const oneRound = (command: string | object = NOTHING_BAD) => gate(command, { verifyMaxRounds: 1 });
export const card = (agentId: string) => use('assign_task', { title: agentId, goalDescription: 'Work.', agentId });

/** The user does something while the model thinks of this reply. */
export const meanwhile =
  (deed: () => unknown, reply: ScriptedReply = DONE): Step =>
  async () => {
    await deed();
    return reply;
  };

/** The default sandbox, which may also write to `~/signals`. */
export function sandboxed(config: WorldOptions['config'] = {}): WorldOptions['config'] {
  const usual = HAS_SANDBOX ? { sandbox: undefined, allowWrite: ['~/signals'] } : { allow: ['run_command'] };
  return { ...config, security: { ...usual, ...config.security } };
}

/** A sandboxed world with the writers `a` and `b`. */
export async function openProject(options: WorldOptions = {}) {
  const agents = { a: WRITER, b: WRITER, ...options.agents };
  const world = await openWorld({ ...options, agents, config: sandboxed(options.config) });
  world.put('../user/signals/.keep', '');
  return world;
}

export async function changesOf(world: World, ...flags: string[]) {
  return (await world.json<{ changes: Change[] }>('changes', ...flags)).changes;
}

export const statusesOf = ({ changes }: { changes: Pick<Change, 'agent' | 'status'>[] }) =>
  changes.map(({ agent, status }) => `${agent} ${status}`).sort();

/** Puts a shell script first on the PATH of the processes that start from now on. */
export function putProgram(world: World, name: string, lines: string) {
  world.put(`../bin/${name}`, `#!/bin/sh\n${lines}\n`);
  chmodSync(join(world.root, 'bin', name), 0o755);
  world.env.PATH = `${join(world.root, 'bin')}:${world.env.PATH}`;
}
