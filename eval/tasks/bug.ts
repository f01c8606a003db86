import type { Task } from '../task.ts';

const [FILE, RIGHT, WRONG] = ['more_itertools/more.py', 'else step - 1)', 'else step)'];

/** Cases that the suite lacks, against a fix that only suits the tests. */
const BEHAVIOUR = `from more_itertools import windowed
assert list(windowed('abcdefghi', 5, '-', 2)) == [tuple('abcde'), tuple('cdefg'), tuple('efghi')]
assert list(windowed('abcdefgh', 4, '-', 3)) == [tuple('abcd'), tuple('defg'), tuple('gh--')]
assert list(windowed('wxyz', 2)) == [tuple('wx'), tuple('xy'), tuple('yz')]`;

export const BUG: Task = {
  name: 'bug',
  package: { client: 'pip', name: 'more-itertools', version: '10.5.0' },
  fault: { edits: [[FILE, RIGHT, WRONG]] },
  gate: 'python3 -m unittest',
  agent: 'engineer',
  message: 'tests.test_more.WindowedTests has begun to fail. Find out why, and fix it.',
  writers: { least: 1, most: 2 },
  restored: ['tests'],
  async check({ result }) {
    await result.run('python3 -', BEHAVIOUR);
    await result.run('python3 -m unittest tests.test_more tests.test_recipes');
  },
  solution: { parts: [{ edits: [[FILE, WRONG, RIGHT]] }] },
};
