#!/usr/bin/env node
// A script, since Node 20 takes several milliseconds to start its loader of modules.
const { statSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '../');
// Compiling is a fifth of a short request's time, and Node's own cache, from version 22 on, saves only part of that.
// The terminal chat's library cannot be loaded as a script.
const keepsOwnCache =
  !['chat', 'attach'].includes(process.argv[2]) &&
  process.features.require_module &&
  statSync(root).uid === process.getuid?.();

// A command that has finished exits by itself. One that has nothing left to wait for has stalled.
process.once('beforeExit', () => {
  process.exitCode ||= 1;
});

if (keepsOwnCache) require('./compiled.cjs').loadScripts(root).main(root);
else {
  require('node:module').enableCompileCache?.();
  import('../dist/cli/main.mjs').then(({ main }) => main(root));
}
