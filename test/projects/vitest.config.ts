import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['*.project.ts'], maxWorkers: 2, testTimeout: 240_000, hookTimeout: 300_000 },
});
