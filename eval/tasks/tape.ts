import type { Work } from '../folder.ts';

export const TAPE = `node_modules/.bin/tape 'test/**/*.js'`;

/** Leaves a package with only its tests to run: its linters and release tools take minutes to install. */
export function testedByTape(...devDependencies: string[]): Work {
  return {
    files: { '.gitignore': 'node_modules\n' },
    command: `npm pkg delete scripts devDependencies && npm pkg set scripts.test="tape 'test/**/*.js'" && \
npm install --save-dev --save-exact --no-audit --no-fund tape@5.9.0 ${devDependencies.join(' ')}`,
  };
}
