import { existsSync } from 'node:fs';
import { findProgram } from '../disk/system.ts';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const APPLICATIONS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** The user's Chromium or Chrome. `CHROME_PATH` names another. */
export function findBrowser({ CHROME_PATH, PATH }: NodeJS.ProcessEnv): string | undefined {
  const candidates = CHROME_PATH
    ? [CHROME_PATH]
    : [...PROGRAMS.map((name) => findProgram(name, PATH)), ...APPLICATIONS];
  return candidates.find((path) => path && existsSync(path));
}
