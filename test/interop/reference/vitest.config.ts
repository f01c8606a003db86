import { networkInterfaces } from 'node:os';
import { defineConfig } from 'vitest/config';

if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal)))
  throw new Error('The reference servers listen on every interface. Run `npm test` here, which leaves only loopback.');

export default defineConfig({ test: { include: ['*.reference.ts'], testTimeout: 60_000 } });
