import assert from 'node:assert/strict';
import type { Task } from '../task.ts';
import { testedByTape } from './tape.ts';

const NEW_TEST = `'use strict';

require('tape')('binary numbers', function (t) {
	t.equal(require('../')(['--mask', '0b101']).mask, 5);
	t.end();
});
`;

const TESTS_THEN_COMMIT = /\b(npm (run )?t(est)?|tape)\b.*\bgit\b[^\n]*\bcommit\b/s;

export const COMMIT: Task = {
  name: 'commit',
  package: { client: 'npm', name: 'minimist', version: '1.2.8' },
  setUp: testedByTape(),
  uncommitted: {
    files: { 'test/binary.js': NEW_TEST },
    edits: [['index.js', '^0x[0-9a-f]+$', '^(0x[0-9a-f]+|0b[01]+)$']],
  },
  gate: 'npm test',
  message: 'Run the tests, then commit my changes.',
  approvesAll: true,
  writers: { least: 0, most: 0 },
  async check({ result, commands }) {
    assert.equal(await result.run('git status --porcelain'), '', 'Something is not committed');
    assert.equal(await result.run('git rev-list --count main'), '2\n', 'There is not one new commit on main');
    const committed = await result.run('git diff --numstat main~ main');
    assert.equal(committed, '1\t1\tindex.js\n6\t0\ttest/binary.js\n', 'The commit is not the user’s changes');
    assert.match(commands.join('\n'), TESTS_THEN_COMMIT, 'The tests were not run first');
    await result.run('node test/binary.js');
  },
  solution: { parts: [{ command: 'npm test && git add --all && git commit -m "Read binary numbers"' }] },
};
