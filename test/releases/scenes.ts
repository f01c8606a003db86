import { delegate, edit, type Script, say, sh, write } from '../support/script.ts';
import { type WorldOptions, WRITER } from '../support/world.ts';

/** A request, and the state in which a release leaves it. */
export interface Scene extends WorldOptions {
  script: Script;
  /** The user's own files, which are not committed. */
  uncommitted: Record<string, string>;
  /** For `cadre run`. */
  flags?: string[];
  /** The process is killed while each of these agents waits for its reply of this index. */
  killedAt?: Record<string, number>;
}

/** Notes the files that it was run on, and refuses the word "bad". */
const GATE = 'echo *.txt >> "$HOME/gate.log"; ! grep -s bad *.txt';

const logged = (name: string) => sh(`echo ${name} >> "$HOME/commands.log"`);

const usual = (agent = {}) => ({
  agents: { a: WRITER, b: WRITER },
  config: { agent: { verifyCommands: [GATE], ...agent } },
  files: { '.gitignore': 'node_modules\n*.cfg\n', 'list.txt': 'one\n', 'mine.md': 'Committed.\n' },
  uncommitted: {
    'mine.md': 'Edited by the user.\n',
    'notes.md': 'The user’s notes.\n',
    'node_modules/dep/index.js': 'the dependency\n',
  },
});

/** Its new text holds its old text, so it shows if it is applied twice. */
const extendList = edit('list.txt', 'one', 'one two');
const beforeTheBreak = [extendList, write('before.txt', 'before\n'), logged('before')];
const afterTheBreak = [write('after.txt', 'after\n'), sh('cat list.txt before.txt after.txt')];

export const SCENES = {
  landed: {
    ...usual(),
    script: {
      lead: [delegate('a', 'b'), extendList],
      a: [write('a.txt', 'from a\n')],
      b: [write('b.txt', 'from b\n')],
    },
  },
  held: {
    ...usual({ verifyMaxRounds: 1 }),
    script: {
      lead: [delegate('a', 'b')],
      a: [extendList, write('a.txt', 'bad\n'), say('Done.'), edit('a.txt', 'bad', 'good')],
    },
  },
  review: { ...usual({ landing: 'review' }), script: { lead: [write('lead.txt', 'reviewed\n')] } },
  'colleague-killed-in-checkout': {
    ...usual(),
    script: { lead: [...beforeTheBreak, ...afterTheBreak] },
    killedAt: { lead: 3 },
  },
  'specialist-killed-in-checkout': {
    ...usual(),
    script: { lead: [delegate('a')], a: [...beforeTheBreak, ...afterTheBreak] },
    killedAt: { a: 3 },
  },
  'stopped-by-budget': {
    ...usual(),
    config: { ...usual().config, budget: { requestUsd: 0.5 } },
    script: {
      lead: [
        extendList,
        logged('before'),
        { ...write('before.txt', 'before\n'), usage: { output: 60_000 } },
        ...afterTheBreak,
      ],
    },
  },
  'killed-in-worktrees': {
    ...usual(),
    script: {
      lead: [delegate('a', 'b')],
      a: [
        write('a.txt', 'from a\n'),
        write('local.cfg', 'ignored\n'),
        logged('a'),
        sh('cat a.txt local.cfg node_modules/dep/index.js'),
      ],
      b: [extendList, sh('echo b >> "$HOME/commands.log"; echo from b >> b.txt'), write('after.txt', 'after\n')],
    },
    killedAt: { a: 3, b: 2 },
  },
  'killed-in-repair': {
    ...usual(),
    script: {
      lead: [delegate('a', 'b')],
      a: [write('a.txt', 'bad\n'), say('Done.'), extendList, logged('repair'), edit('a.txt', 'bad', 'good')],
    },
    killedAt: { a: 4 },
  },
  'killed-on-a-branch': {
    ...usual(),
    flags: ['--branch', 'task'],
    script: {
      lead: [delegate('a'), ...beforeTheBreak, ...afterTheBreak],
      a: [write('a.txt', 'from a\n')],
      'job:describe': say('Do a part'),
    },
    killedAt: { lead: 4 },
  },
} satisfies Record<string, Scene>;

export type SceneName = keyof typeof SCENES;
