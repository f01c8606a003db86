import type { Task } from '../task.ts';
import { TAPE, testedByTape } from './tape.ts';

const BEHAVIOUR = `const { deepEqual, ok } = require('node:assert/strict');
const parse = require('./');
deepEqual(parse(['--wait', '2m', '--name', '2m'], { duration: 'wait' }), { _: [], wait: 120000, name: '2m' });
deepEqual(parse(['--a=1.5h', '--b', '2 days'], { duration: ['a', 'b'] }), { _: [], a: 5400000, b: 172800000 });
deepEqual(parse(['-w', '3s'], { duration: 'wait', alias: { wait: 'w' } }), { _: [], w: 3000, wait: 3000 });
deepEqual(parse(['--a', '250', '--b', 'soon'], { duration: ['a', 'b'] }), { _: [], a: 250, b: 'soon' });
ok(require.cache[require.resolve('ms')], 'It does not use ms');`;

export const DEPENDENCY: Task = {
  name: 'dependency',
  package: { client: 'npm', name: 'minimist', version: '1.2.8' },
  setUp: testedByTape(),
  gate: 'npm test',
  agent: 'engineer',
  message: `Add opts.duration: a name, or a list of names, whose values are durations, so that --wait 2m gives 120000. \
Use the npm package ms to read them. Aliases must work, a bare number is milliseconds already, and a value that ms \
cannot read stays as it is. Add tests.`,
  approvesAll: true,
  writers: { least: 1, most: 2 },
  restored: ['test'],
  async check({ result }) {
    await result.run('npm ci --omit=dev --ignore-scripts --no-audit');
    await result.run('node -', BEHAVIOUR);
    await result.run(`npm ci --ignore-scripts --no-audit && ${TAPE}`);
  },
  solution: {
    parts: [
      {
        edits: [
          [
            'index.js',
            '\treturn argv;',
            `\t[].concat(opts.duration || []).forEach(function (name) {
\t\t[name].concat(aliases[name] || []).forEach(function (each) {
\t\t\tif (argv[each] && typeof argv[each] === 'string') { argv[each] = require('ms')(argv[each]) ?? argv[each]; }
\t\t});
\t});
\treturn argv;`,
          ],
        ],
        command: 'npm install --no-audit ms@2.1.3',
      },
    ],
  },
};
