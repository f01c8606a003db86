#!/usr/bin/env node
const { enableCompileCache } = process.getBuiltinModule('module');
const { fileURLToPath } = process.getBuiltinModule('url');

// Node 20 has no cache for compiled modules.
enableCompileCache?.();
const { main } = await import('../dist/cli/main.mjs');
await main(fileURLToPath(new URL('..', import.meta.url)));
