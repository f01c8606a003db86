import { networkInterfaces } from 'node:os';
import { defineConfig } from 'vitest/config';

const hasNetwork = Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal));
if (hasNetwork)
  throw new Error(
    'These tests start third-party CLIs, so they need a loopback-only network. Run `npm test` in test/clis.',
  );

export default defineConfig({
  test: { include: ['*.cli.ts'], testTimeout: 180_000, hookTimeout: 60_000, fileParallelism: false },
});
