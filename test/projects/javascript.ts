import { NEW_TEST, type Row, type Work } from './row.ts';

const manifest = (fields: object): string =>
  `${JSON.stringify({ version: '1.0.0', private: true, type: 'module', ...fields }, null, 2)}\n`;

const testOf = (name: string, from: string, call: string, expected: string): string => `
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as library from '${from}';

test('${name}', () => assert.equal(library.${call}, '${expected}'));
`;

const SOURCE = `import ms from 'ms';

export const greet = (name) => \`Hello, \${name}, for \${ms(60000)}\`;
`;

/** `library` and `tests` are folders, and the tests import the library as `from`. */
function layout(library: string, tests: string, from: string): Omit<Row, 'name' | 'setUp' | 'gate'> {
  const source = `${library}src/index.js`;
  const feature = (name: string, code: string, expected: string): Required<Omit<Work, 'command'>> => ({
    edits: [[source, "import ms from 'ms';\n", `import ms from 'ms';\n${code}\n`]],
    newFiles: { [`${tests}/${name}.test.js`]: testOf(name, from, `${name}('a.b')`, expected) },
  });
  const padding = feature(
    'pad',
    "import leftPad from 'left-pad';\nexport const pad = (text) => leftPad(text, 4, '-');",
    '-a.b',
  );
  return {
    files: {
      '.gitignore': 'node_modules/\ndist/\ngenerated/\n',
      [source]: SOURCE,
      [`${tests}/greet.test.js`]: testOf('greets', from, "greet('Ada')", 'Hello, Ada, for 1m'),
    },
    broken: { edits: [[source, 'Hello', 'Goodbye']] },
    correct: feature(NEW_TEST, `export const ${NEW_TEST} = (text) => text.toUpperCase();`, 'A.B'),
    dependencyByEdit: {
      ...padding,
      edits: [[`${library}package.json`, '"ms":', '"left-pad": "1.3.0",\n    "ms":'], ...padding.edits],
    },
    installsInto: /(^|\/)node_modules\//,
    coldStart: /added \d+ packages?|Packages: \+|Fetching packages/,
  };
}

const addedBy = (command: string, tests: string): Work => ({
  command: `${command} is-number@7.0.0`,
  newFiles: { [`${tests}/number.test.js`]: testOf('knows numbers', 'is-number', 'default(1).toString()', 'true') },
});

const dependencies = { ms: '2.1.3' };
const plain = layout('', 'test', '../src/index.js');
const plainFiles = {
  ...plain.files,
  'package.json': manifest({ name: 'greeter', scripts: { test: 'node --test' }, dependencies }),
};
const workspace = layout('packages/greeter/', 'packages/app/test', 'greeter');
const built = layout('', 'test', '../dist/index.js');

export const JAVASCRIPT: Row[] = [
  {
    ...plain,
    name: 'JavaScript, npm',
    files: plainFiles,
    setUp: 'npm install --no-audit',
    gate: 'npm test',
    dependencyByCommand: addedBy('npm install', 'test'),
  },
  {
    ...workspace,
    name: 'JavaScript, a pnpm workspace',
    files: {
      ...workspace.files,
      'package.json': manifest({ name: 'root' }),
      'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n",
      'packages/greeter/package.json': manifest({ name: 'greeter', exports: './src/index.js', dependencies }),
      'packages/app/package.json': manifest({
        name: 'app',
        scripts: { test: 'node --test' },
        dependencies: { greeter: 'workspace:*' },
      }),
    },
    setUp: 'pnpm install',
    gate: 'pnpm -r test',
    dependencyByCommand: addedBy('pnpm --filter app add', 'packages/app/test'),
  },
  {
    ...plain,
    name: 'JavaScript, yarn',
    files: plainFiles,
    setUp: 'yarn install',
    gate: 'yarn test',
    dependencyByCommand: addedBy('yarn add', 'test'),
  },
  {
    ...built,
    name: 'JavaScript, generated code that git ignores',
    files: {
      ...built.files,
      'src/index.js': `${SOURCE}export { version } from '../generated/version.js';\n`,
      'package.json': manifest({
        name: 'greeter',
        scripts: {
          generate: 'mkdir -p generated && echo "export const version = 1;" > generated/version.js',
          build: 'mkdir dist && cp src/*.js dist',
          test: 'node --test',
        },
        dependencies,
      }),
    },
    setUp: 'npm install --no-audit && npm run generate',
    gate: 'rm -rf dist && npm run build && npm test',
  },
];
