import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['*.forge.ts'], maxWorkers: 2, testTimeout: 120_000, hookTimeout: 120_000 },
});
