import { edit, hang, inOneReply, read, say, sayJson, sh, use, write } from '../support/script.ts';
import type { WorldOptions } from '../support/world.ts';

const CART = `export function total(lines) {
  return lines.reduce((sum, line) => sum + line.cents * line.count, 0);
}
`;

const COUPONS = `/** Percent off, by code. */
const COUPONS = new Map([['SPRING', 10]]);

export function discount(cents, code) {
  const percent = COUPONS.get(code?.toUpperCase()) ?? 0;
  return Math.floor((cents * percent) / 100);
}
`;

const task = (id, title, member, ...dependsOn) => ({ id, title, brief: `${title}.`, member, dependsOn });

const PLAN = {
  reasoning: 'The API and the documentation are independent; the page and the tests need the API.',
  members: [
    { name: 'api', agentId: 'backend' },
    { name: 'page', agentId: 'frontend', model: 'gpt/medium', effort: 'high' },
    { name: 'qa', agentId: 'tests' },
    { name: 'guide', agentId: 'docs' },
  ],
  phases: [
    {
      name: 'Build',
      tasks: [
        task('t1', 'Apply coupons to the total', 'api'),
        task('t2', 'Document coupons', 'guide'),
        task('t3', 'Add the coupon field', 'page', 't1'),
        task('t4', 'Test the rounding', 'qa', 't1'),
      ],
    },
    { name: 'Release', tasks: [task('t5', 'Write the changelog', 'api')] },
  ],
};

/** A team that gets as far as one landed change, one held, one member asking and one at work, and stays there. */
export const BUSY_TEAM: WorldOptions = {
  agents: {
    lead: { name: 'Ada', role: 'Turns a request into work for the right specialists' },
    reviewer: { name: 'Reviewer', tier: 'team', role: 'Reviews a change for bugs and risk' },
    backend: { name: 'Backend developer', role: 'Implements server code' },
    frontend: { name: 'Frontend developer', role: 'Builds user interfaces' },
    tests: { name: 'Test engineer', role: 'Writes tests' },
    docs: { name: 'Technical writer', role: 'Writes guides' },
  },
  files: { 'src/cart.js': CART },
  config: { agent: { verifyMaxRounds: 1, verifyCommands: ['node --check src/cart.js', '! grep -n FIXME README.md'] } },
  script: {
    'job:plan': sayJson(PLAN),
    'job:capture': sayJson({ facts: [{ text: 'Prices in this shop are whole cents.', scope: 'project' }] }),
    lead: [
      {
        ...use('propose_team', { goalDescription: 'Add coupons to the shop', complexity: 'complex' }),
        thinking: 'Four roles are needed.',
      },
      say(
        'The team has started:\n\n- **api** applies coupons in `total()`\n- **page** and **qa** follow it\n\n```js\ntotal(lines, "SPRING"); // 10% off\n```',
      ),
      say('The guide failed the gate and is held for you. The rest goes on.'),
    ],
    backend: [
      read('src/cart.js'),
      inOneReply(
        write('src/coupons.js', COUPONS),
        edit('src/cart.js', 'total(lines)', 'total(lines, coupon)'),
        use('write_team_memory', {
          category: 'decision',
          key: 'rounding',
          value: "Discounts round down, in the shop's favour.",
        }),
      ),
      say('Coupons apply to the total.'),
      say('The API ignores case too.'),
    ],
    docs: [write('README.md', '# Shop\n\nCoupons: FIXME\n')],
    frontend: [use('send_message', { to: 'api', message: 'The field is named coupon, and ignores case.' }), hang],
    tests: [sh('npm install --save-dev fast-check')],
  },
};
