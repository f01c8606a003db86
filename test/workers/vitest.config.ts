import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Most of these wait for a lease to run out.
  test: { include: ['*.workers.ts'], maxWorkers: 3, testTimeout: 120_000, hookTimeout: 120_000 },
});
