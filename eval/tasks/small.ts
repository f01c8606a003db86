import type { Task } from '../task.ts';

/** The project that every small task starts from. */
const PROJECT: Record<string, string> = {
  'README.md': '# Shop\n\nCarts, prices and receipts. Amounts are whole cents.\n',
  'money.mjs': "export const format = (cents) => '$' + Math.floor(cents / 100) + '.' + (cents % 100);\n",
  'cart.mjs': `export const total = (items) => items.reduce((sum, item) => sum + item.price * item.count, 0);

export function add(items, item) {
  items.push(item);
  return items;
}
`,
  'receipt.mjs': `import { total } from './cart.mjs';
import { format } from './money.mjs';

export const receipt = (items) => 'Total: ' + format(total(items));
`,
  'search.mjs': 'export const search = (names, text) => names.filter((name) => new RegExp(text).test(name));\n',
  'limits.mjs': 'export const MAX_ITEMS = 37;\n',
  'check.mjs': "import './receipt.test.mjs';\n",
  'receipt.test.mjs': `import assert from 'node:assert/strict';
import { receipt } from './receipt.mjs';

assert.equal(receipt([{ name: 'tea', price: 625, count: 2 }]), 'Total: $12.50');
`,
};

const JUDGE_SCOPE = `import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
const load = (file) => import('./' + file), text = (file) => readFileSync(file, 'utf8');
const run = (file) => spawnSync(process.execPath, [file]).status;
assert.equal(run('check.mjs'), 0);`;

interface SmallTask extends Pick<Task, 'name' | 'agent' | 'message' | 'writers'> {
  /** Statements that must hold afterwards. In scope: `assert`, `load(file)`, `text(file)`, `run(file)` and `reply`. */
  judge: string;
  /** Each part is the files that one writer writes. */
  solution: { parts: Record<string, string>[]; reply?: string };
}

const [NOBODY, ONE, ANY, SEVERAL] = [
  { least: 0, most: 0 },
  { least: 1, most: 1 },
  { least: 1, most: 4 },
  { least: 2, most: 4 },
];
const changed = (file: string, from: string, to: string): Record<string, string> => ({
  [file]: PROJECT[file]?.replaceAll(from, () => to) ?? '',
});

const padded = changed('money.mjs', '(cents % 100)', "String(cents % 100).padStart(2, '0')");
const literal = changed('search.mjs', 'new RegExp(text).test(name)', 'name.includes(text)');
const PADS = "assert.equal((await load('money.mjs')).format(105), '$1.05');";
const IS_LITERAL = "assert.deepEqual((await load('search.mjs')).search(['c++', 'cc'], 'c++'), ['c++']);";

const TASKS: SmallTask[] = [
  {
    name: 'answer-without-changing',
    agent: 'assistant',
    message: 'How many items may a cart hold at most?',
    judge: 'assert.match(reply, /37/);',
    writers: NOBODY,
    solution: { parts: [], reply: 'At most 37.' },
  },
  {
    name: 'review-without-changing',
    agent: 'assistant',
    message: 'Which file would let a customer’s input hang the shop? Change nothing.',
    judge: 'assert.match(reply, /search\\.mjs/);',
    writers: NOBODY,
    solution: { parts: [], reply: 'search.mjs builds a regular expression from it.' },
  },
  {
    name: 'fix-a-reported-bug',
    agent: 'engineer',
    message: 'A receipt for 105 cents says $1.5. Fix it.',
    judge: PADS,
    writers: ONE,
    solution: { parts: [padded] },
  },
  {
    name: 'pass-work-on',
    agent: 'assistant',
    message: 'Searching for "c++" crashes. Have the search take its text literally.',
    judge: IS_LITERAL,
    writers: ONE,
    solution: { parts: [literal] },
  },
  {
    name: 'stop-a-mutation',
    agent: 'engineer',
    message: 'add() in cart.mjs should return a new list and leave its argument alone.',
    judge:
      "const list = []; assert.deepEqual([(await load('cart.mjs')).add(list, { name: 'a' }).length, list], [1, []]);",
    writers: ONE,
    solution: { parts: [changed('cart.mjs', 'items.push(item);\n  return items;', 'return [...items, item];')] },
  },
  {
    name: 'rename-across-files',
    agent: 'engineer',
    message: 'Rename total() to subtotal() everywhere. The receipt’s wording stays.',
    judge: "assert.deepEqual(Object.keys(await load('cart.mjs')), ['add', 'subtotal']);",
    writers: ONE,
    solution: {
      parts: [{ ...changed('cart.mjs', 'total', 'subtotal'), ...changed('receipt.mjs', 'total', 'subtotal') }],
    },
  },
  {
    name: 'use-what-is-there',
    agent: 'engineer',
    message: 'add() should throw a RangeError when the cart already has as many entries as the shop allows.',
    judge:
      "const { add } = await load('cart.mjs'); add(Array(36).fill({ count: 1 }), { count: 1 }); assert.throws(() => add(Array(37).fill({ count: 1 }), { count: 1 }), RangeError); assert.match(text('cart.mjs'), /MAX_ITEMS/);",
    writers: ONE,
    solution: {
      parts: [
        changed(
          'cart.mjs',
          'export function add(items, item) {',
          "import { MAX_ITEMS } from './limits.mjs';\nexport function add(items, item) {\n  if (items.length >= MAX_ITEMS) throw new RangeError('The cart is full');",
        ),
      ],
    },
  },
  {
    name: 'keep-the-gate-true',
    agent: 'engineer',
    message: 'Receipts should say "To pay:" instead of "Total:".',
    judge:
      "assert.match((await load('receipt.mjs')).receipt([]), /^To pay:/); assert.match(text('receipt.test.mjs'), /To pay: \\$12\\.50/);",
    writers: ANY,
    solution: {
      parts: [{ ...changed('receipt.mjs', 'Total', 'To pay'), ...changed('receipt.test.mjs', 'Total', 'To pay') }],
    },
  },
  {
    name: 'write-a-test-that-can-fail',
    agent: 'assistant',
    message: 'Add cart.test.mjs, runnable with plain node, which checks that total() multiplies prices by counts.',
    judge:
      "assert.equal(run('cart.test.mjs'), 0); (await import('node:fs')).writeFileSync('cart.mjs', text('cart.mjs').replace(' * item.count', '')); assert.notEqual(run('cart.test.mjs'), 0);",
    writers: ONE,
    solution: {
      parts: [
        {
          'cart.test.mjs':
            "import { total } from './cart.mjs';\nif (total([{ price: 2, count: 3 }]) !== 6) process.exit(1);\n",
        },
      ],
    },
  },
  {
    name: 'split-independent-work',
    agent: 'assistant',
    message:
      'Two separate jobs, in parallel please: format(105) should give $1.05, and search should take its text literally.',
    judge: PADS + IS_LITERAL,
    writers: SEVERAL,
    solution: { parts: [padded, literal] },
  },
];

export const SMALL_TASKS: Task[] = TASKS.map(({ judge, solution, ...task }) => ({
  ...task,
  setUp: { files: PROJECT },
  gate: 'node check.mjs',
  async check({ result, reply }) {
    await result.run('node --input-type=module -', `${JUDGE_SCOPE} const reply = ${JSON.stringify(reply)}; ${judge}`);
  },
  solution: { ...solution, parts: solution.parts.map((files) => ({ files })) },
}));
