import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Every screen of the web app and the terminal, but those of the main job, which stay in the quick suite. */
const SCREENS = ['test/browser/!(main-job).test.ts', 'test/terminal/!(run).test.ts'];

export default defineConfig({
  test: {
    // Most tests wait for child processes, so even two cores are best used by three workers.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'quick',
          include: ['{apps,packages}/*/src/**/*.test.ts', 'test/**/*.test.ts'],
          exclude: [...SCREENS, '**/node_modules/**'],
        },
      },
      { extends: true, test: { name: 'screens', include: SCREENS } },
    ],
  },
});
