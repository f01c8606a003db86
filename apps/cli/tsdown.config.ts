import { readFileSync } from 'node:fs';
import { defineConfig, type Rolldown, type UserConfig } from 'tsdown';

/** These find native code or helper programs beside their own files. All else is bundled, which makes start-up much quicker. */
const UNBUNDLED = /^(sqlite-vec|playwright-core|@vscode\/ripgrep)$/;

/** Zod's translations are half its size, and Cadre speaks English. */
const englishOnly: Rolldown.Plugin = {
  name: 'english-only',
  load: {
    filter: { id: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ },
    handler: () => "export { default as en } from './en.js';",
  },
};

/** Rolldown built this package too, and gives its own wrappers the names of that build's variables. */
const distinctNames: Rolldown.Plugin = {
  name: 'distinct-names',
  transform: {
    filter: { id: /@opentelemetry[\\/]semantic-conventions[\\/]/ },
    handler: (code) => code.replaceAll(/\brequire_/g, 'imported_'),
  },
};

const APART = '?apart';

/** Bedrock and Vertex use all of Anthropic's SDK. With a copy of its own, the plain client loads under a third of that. */
const plainClientApart: Rolldown.Plugin = {
  name: 'plain-client-apart',
  async resolveId(source, importer = '', options) {
    if (!importer.endsWith(APART) && !importer.endsWith('clients/anthropic.ts')) return null;
    const found = await this.resolve(source, importer.replace(APART, ''), options);
    return found?.id.includes('/@anthropic-ai/sdk/') ? { ...found, id: found.id + APART } : found;
  },
  load: {
    filter: { id: /\?apart$/ },
    handler: (id) => readFileSync(id.replace(APART, ''), 'utf8'),
  },
};

const modules: UserConfig = {
  entry: 'src/main.ts',
  outDir: '../../dist/cli',
  platform: 'node',
  target: 'node20.19',
  dts: false,
  report: false,
  // Names are kept, so that a stack trace can be read.
  minify: { mangle: false, compress: false, codegen: { removeWhitespace: true } },
  plugins: [englishOnly, distinctNames, plainClientApart],
  outputOptions: { comments: { legal: true, annotation: false, jsdoc: false } },
  // Optional dependencies of libraries, for features that Cadre does not use, are left unresolved.
  inputOptions: { checks: { unresolvedImport: false } },
  deps: { alwaysBundle: (id) => !UNBUNDLED.test(id), neverBundle: [UNBUNDLED], onlyBundle: false },
};

/** For `bin/compiled.cjs`, as compiled code can be kept by hand only for scripts. The terminal chat's library cannot be one. */
const scripts: UserConfig = {
  ...modules,
  outDir: '../../dist/scripts',
  format: 'cjs',
  checks: { legacyCjs: false },
  outputOptions: { ...modules.outputOptions, dynamicImportInCjs: false },
  deps: {
    alwaysBundle: (id) => !UNBUNDLED.test(id) && id !== 'ink',
    neverBundle: [UNBUNDLED, 'ink'],
    onlyBundle: false,
  },
};

export default defineConfig([modules, scripts]);
