import type { Cadre } from '@cadre/core';
import type { Observer } from './observe/observe.ts';

export interface Installation {
  root: string;
  version: string;
}

export type Context = Installation & { cadre: Cadre };

export function installationAt(root: string): Installation {
  // Importing it would load all of its lazy parts, which shows in `cadre --help`.
  const { readFileSync } = process.getBuiltinModule('fs');
  return { root, version: JSON.parse(readFileSync(`${root}/package.json`, 'utf8')).version };
}

/** Opens the engine for one command. */
export async function withEngine(
  installation: Installation,
  command: (context: Context) => Promise<void>,
): Promise<void> {
  const [{ Cadre }, { observe }] = await Promise.all([import('@cadre/core'), import('./observe/observe.ts')]);
  const cadre = await Cadre.open({
    env: process.env,
    packageRoot: installation.root,
    version: installation.version,
    warn: console.error,
    logError(what, error) {
      const isExpected = error instanceof Error && error.name === 'CadreError';
      console.error(`Cadre failed while ${what}:`, isExpected ? error.message : error);
      observer.logError(what, error);
    },
  });
  const observer: Observer = await observe(cadre, installation.version);
  try {
    await command({ ...installation, cadre });
  } finally {
    await cadre.close();
    await observer.close();
  }
}
