import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CadreError } from '@cadre/protocol';
import { onTestFinished } from 'vitest';
import { findPlaces, type Settings, SettingsFiles } from './index.ts';

export const PACKAGE_ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** Paths are relative to a scratch folder that holds `home/`, `user/` and `project/`. */
export interface Scratch {
  files: SettingsFiles;
  path(name: string): string;
  put(name: string, content: string | Buffer): void;
  read(name: string): string;
  load(): Settings;
  /** The lines of the error that loading gives, without the scratch folder. */
  mistakes(): string[];
}

export function scratch(contents: Record<string, string | Buffer> = {}, variables: NodeJS.ProcessEnv = {}): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-settings-')));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const path = (name: string): string => join(root, name);
  const env = { HOME: path('user'), CADRE_HOME: path('home'), ...variables };
  const files = new SettingsFiles(findPlaces(env, PACKAGE_ROOT), env);
  const load = (): Settings => files.load(path('project'));
  const put = (name: string, content: string | Buffer): void => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  const mistakes = (): string[] => {
    try {
      load();
      return [];
    } catch (error) {
      if (!(error instanceof CadreError && error.code === 'invalid-config')) throw error;
      return error.message.replaceAll(`${root}/`, '').split('\n');
    }
  };
  mkdirSync(path('project'));
  for (const [name, content] of Object.entries(contents)) put(name, content);
  return { files, path, put, read: (name) => readFileSync(path(name), 'utf8'), load, mistakes };
}
