import { defineConfig } from 'tsdown';

/** These find native code or helper programs beside their own files. All else is bundled, which makes start-up much quicker. */
const UNBUNDLED = ['better-sqlite3', 'sqlite-vec', '@vscode/ripgrep', '@anthropic-ai/sandbox-runtime'];

export default defineConfig({
  entry: 'src/main.ts',
  outDir: '../../dist/cli',
  platform: 'node',
  target: 'node20.19',
  dts: false,
  clean: false,
  report: false,
  // Optional dependencies of libraries, for features that Cadre does not use, are left unresolved.
  inputOptions: { checks: { unresolvedImport: false } },
  deps: { alwaysBundle: (id) => !UNBUNDLED.includes(id), neverBundle: UNBUNDLED, onlyBundle: false },
});
