import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { needsProgram } from '@cadre/testkit';
import { onTestFinished } from 'vitest';
import { CADRE_BIN, isRunning } from '../support/process.ts';
import { eventually } from '../support/script.ts';
import type { World } from '../support/world.ts';

export const hasTmux = Boolean(needsProgram('tmux', 'sudo apt-get install tmux, or brew install tmux'));

interface Options {
  env?: Record<string, string>;
  columns?: number;
  rows?: number;
}

/** Runs `cadre` in a tmux server of the test's own. When it ends, its pane shows `exit CODE`. */
export function inTerminal(world: World, args: string[], { env = {}, columns = 120, rows = 40 }: Options = {}) {
  const server = ['-u', '-f', '/dev/null', '-S', join(world.root, `tmux-${crypto.randomUUID().slice(0, 8)}`)];
  // The server knows nothing of Cadre's home, as a user's long-running one would not.
  const serverEnv = { PATH: process.env.PATH, HOME: world.env.HOME, LANG: 'C.UTF-8', SHELL: '/bin/sh' };
  const tmux = (...words: string[]) =>
    execFileSync('tmux', [...server, ...words], { env: serverEnv, cwd: world.project, encoding: 'utf8' });

  const variables = Object.entries({ ...world.env, ...env }).map(([name, value]) => `${name}=${value}`);
  const shell = ['sh', '-c', 'trap : INT; env "$@"; echo "exit $?"; exec cat', 'sh'];
  const size = ['-x', String(columns), '-y', String(rows)];
  tmux('new-session', '-d', ...size, '--', ...shell, ...variables, process.execPath, CADRE_BIN, ...args);
  onTestFinished(async () => {
    // Each pane is a process group, which must have ended before its home is removed.
    const groups = tmux('list-panes', '-F', '#{pane_pid}').trim().replaceAll('\n', ',');
    const members = spawnSync('pgrep', ['-g', groups], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [];
    tmux('kill-server');
    await eventually(() => !members.map(Number).some(isRunning));
  });

  function pane(id: string) {
    const screen = (...flags: string[]) => tmux('capture-pane', '-p', '-t', id, ...flags);
    const matches = (wanted: string | RegExp) =>
      typeof wanted === 'string' ? screen().includes(wanted) : wanted.test(screen());
    const waitFor = (look: () => boolean, what: string) =>
      eventually(() => new Promise((resolve) => setTimeout(resolve, 80)).then(look)).then(
        () => screen(),
        () => Promise.reject(new Error(`${what}:\n${screen()}`)),
      );
    return {
      screen,
      shows: (wanted: string | RegExp) => waitFor(() => matches(wanted), `Never shown: ${wanted}`),
      hides: (wanted: string | RegExp) => waitFor(() => !matches(wanted), `Still shown: ${wanted}`),
      press: (...keys: string[]) => tmux('send-keys', '-t', id, ...keys),
      type: (text: string) => tmux('send-keys', '-t', id, '-l', '--', text),
      enter: (text: string) => tmux('send-keys', '-t', id, '-l', '--', `${text}\r`),
      paste: (text: string) => tmux('set-buffer', text, ';', 'paste-buffer', '-p', '-t', id),
    };
  }

  return { ...pane('%0'), tmux, panes: () => tmux('list-panes', '-F', '#{pane_id}').trim().split('\n').map(pane) };
}

/** Escape sequences that set a colour. */
export const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[(\\d+;)*[349][0-8](;\\d+)*m`);
