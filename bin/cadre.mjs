#!/usr/bin/env node
const { statSync } = process.getBuiltinModule('fs');
const { enableCompileCache } = process.getBuiltinModule('module');
const { fileURLToPath } = process.getBuiltinModule('url');

const root = fileURLToPath(new URL('..', import.meta.url));
// Compiling is a fifth of a short request's time, and Node's own cache, from version 22 on, saves only part of that.
const keepsOwnCache =
  ['run', 'resume', 'changes'].includes(process.argv[2]) &&
  process.features.require_module &&
  statSync(root).uid === process.getuid?.();
if (!keepsOwnCache) enableCompileCache?.();
const { main } = keepsOwnCache
  ? (await import('./compiled.mjs')).loadScripts(root)
  : await import('../dist/cli/main.mjs');
await main(root);
