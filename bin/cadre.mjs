#!/usr/bin/env node
const { enableCompileCache } = process.getBuiltinModule('module');
const { fileURLToPath } = process.getBuiltinModule('url');

const root = fileURLToPath(new URL('..', import.meta.url));
// Compiling is a fifth of a short request's time. Node 20 keeps no compiled code by itself.
const needsOwnCache = ['run', 'resume', 'changes'].includes(process.argv[2]);
if (!needsOwnCache) enableCompileCache?.();
const { main } = needsOwnCache
  ? (await import('./compiled.mjs')).loadScripts(root)
  : await import('../dist/cli/main.mjs');
await main(root);
