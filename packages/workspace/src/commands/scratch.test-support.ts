import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { Shell } from './shell.ts';

export const SECRET = 'dummy-provider-key-0123';

export interface Scratch {
  root: string;
  project: string;
  env: Record<string, string>;
  put(path: string, content: string | Buffer): void;
  git(...args: string[]): string;
  commit(): void;
  openShell(env?: Record<string, string>): Shell;
}

/** A project, a user's home and Cadre's folders, side by side, for the length of one test. */
export function scratch(files: Record<string, string | Buffer> = {}): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  const project = join(root, 'project');
  const env = { PATH: process.env.PATH ?? '', HOME: join(root, 'user') };
  const shells: Shell[] = [];
  const put = (path: string, content: string | Buffer): void => {
    mkdirSync(dirname(resolve(project, path)), { recursive: true });
    writeFileSync(resolve(project, path), content);
  };
  const git = (...args: string[]): string => {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: project, env, encoding: 'utf8', stdio: 'pipe' });
  };
  const commit = (): void => {
    git('init', '-b', 'main');
    git('add', '-A');
    git('commit', '--allow-empty', '-m', 'Save');
  };
  const openShell = (extra?: Record<string, string>): Shell => {
    const places = { cadreHome: join(root, 'home'), stateDir: join(root, 'state') };
    const shell = new Shell({ env: { ...env, ...extra }, ...places, keys: () => [SECRET, 'ollama'] });
    shells.push(shell);
    return shell;
  };
  for (const folder of [project, env.HOME]) mkdirSync(folder);
  for (const [path, content] of Object.entries(files)) put(path, content);
  onTestFinished(async () => {
    await Promise.all(shells.map((shell) => shell.close()));
    rmSync(root, { recursive: true, force: true });
  });
  return { root, project, env, put, git, commit, openShell };
}
