import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Git } from './git/git.ts';
import { put, read, Scratch } from './scratch.test-support.ts';
import { Staging } from './working-tree/staging.ts';

// Every edit adds a unique word to one line, so a word that goes missing is a byte that was lost.
const SHARED = ['tracked', 'folder/tracked', 'untracked', 'new', 'ignored/new'];
/** Untracked, and touched by no work. */
const PRIVATE = 'folder/diary';
const FILES = [...SHARED, PRIVATE];

const placeIn = (files) => fc.record({ file: fc.constantFrom(...files), line: fc.constantFrom(0, 4, 8) });
const writer = fc.record({
  edits: fc.array(placeIn(SHARED), { minLength: 1, maxLength: 2 }),
  deletes: fc.option(fc.constantFrom(...SHARED), { freq: 2 }),
  quality: fc.constantFrom('fine', 'fine', 'fine', 'bad', 'left', 'right'),
  resolvesConflicts: fc.boolean(),
  isLate: fc.boolean(),
  isUndone: fc.boolean(),
});
const act = fc.record({ kind: fc.constantFrom('save', 'save', 'commit', 'stash', 'pull'), at: placeIn(FILES) });
const scenario = fc.record({
  writers: fc.array(writer, { minLength: 2, maxLength: 4 }),
  duringGates: fc.array(fc.option(act, { freq: 3 }), { minLength: 2, maxLength: 4 }),
  /** Each comes that many of Cadre's git calls after the one before. */
  meanwhile: fc.array(fc.record({ act, after: fc.integer({ min: 1, max: 60 }) }), { minLength: 3, maxLength: 8 }),
});

const textOf = (file) => `${file} line\n`.repeat(12);
const contents = (directory) => FILES.map((file) => read(directory, file) ?? '').join('');
const wordsIn = (text) => text.match(/(user|writer)-\S+/g) ?? [];
/** Red with any bad work, and with just one of two halves. */
const isGreen = (text) => !text.includes('-bad') && text.includes('-left') === text.includes('-right');

function withWord(directory, { file, line }, word) {
  const lines = (read(directory, file) ?? textOf(file)).split('\n');
  lines[line] += ` ${word}`;
  return { [file]: lines.join('\n') };
}

/** Works in the checkout, and before each act looks whether all is as they left it. */
class User {
  /** The words that have ever been in the checkout. */
  seen = new Set();
  /** The words that a writer saw in a file and deleted with it, and those of undone work. */
  excused = new Set();
  #left;
  #saves = 0;
  #s;

  constructor(s) {
    this.#s = s;
    s.git('clone', '.', '../upstream');
    s.put({ untracked: textOf('untracked').replace('\n', ' user-first\n'), [PRIVATE]: textOf(PRIVATE) });
    this.#left = this.#state();
  }

  act({ kind, at }) {
    this.look();
    const [s, word] = [this.#s, `user-${this.#saves++}`];
    if (kind === 'save') s.put(withWord(s.root, at, word));
    else if (kind === 'stash') this.#try('stash', '-u', '--', '.', `:!${PRIVATE}`);
    else if (kind === 'commit') this.#try('add', '-A', '.', `:!${PRIVATE}`) && this.#try('commit', '-m', 'Save');
    else this.#pull(at.file === 'folder/tracked' ? at : { ...at, file: 'tracked' }, word);
    this.#left = this.#state();
  }

  look() {
    const now = this.#state();
    const lost = this.#left.words.filter((word) => !now.words.includes(word) && !this.excused.has(word));
    expect(lost, 'no byte in the checkout is lost').toEqual([]);
    expect(now.git, "the user's HEAD, index and stash stay").toEqual(this.#left.git);
    expect(contents(this.#s.root), 'no marker lands').not.toMatch(/^[<=>]{7}/m);
    for (const word of now.words) this.seen.add(word);
  }

  #state() {
    const names = ['index', 'HEAD', 'refs/heads/main', 'logs/HEAD', 'logs/refs/stash'];
    return { words: wordsIn(contents(this.#s.root)), git: names.map((name) => this.#s.read(`.git/${name}`)) };
  }

  #pull(at, word) {
    const upstream = join(this.#s.top, 'upstream');
    put(upstream, withWord(upstream, at, word));
    this.#s.gitIn(upstream, 'commit', '-am', 'Upstream');
    if (!this.#try('pull', '--no-rebase', '--no-edit', upstream, 'main')) this.#try('merge', '--abort');
  }

  /** Git may refuse, as when there is nothing to commit. */
  #try(...args) {
    try {
      this.#s.git(...args);
      return true;
    } catch {
      return false;
    }
  }
}

/** Lets the user act as gates start and between git calls. Returns what they found amiss, which Cadre must not catch. */
function interleave(s, user, { duringGates, meanwhile }) {
  const complaints = [];
  const perform = (act) => {
    try {
      if (act) user.act(act);
    } catch (error) {
      complaints.push(error);
    }
  };
  const [atGates, atCalls] = [[...duringGates], meanwhile.flatMap(({ act, after }) => [...Array(after - 1), act])];
  s.duringGate = () => perform(atGates.shift());
  // Half a landing is not to be looked at, and a save in that instant has a test of its own.
  let isWriting = false;
  const [{ bytes }, { apply }] = [Git.prototype, Staging.prototype];
  vi.spyOn(Staging.prototype, 'apply').mockImplementation(function (...args) {
    isWriting = true;
    return apply.apply(this, args).finally(() => {
      isWriting = false;
    });
  });
  vi.spyOn(Git.prototype, 'bytes').mockImplementation(function (...args) {
    if (!isWriting) perform(atCalls.shift());
    return bytes.apply(this, args);
  });
  return complaints;
}

/** A gate that starts no process, and the trees that have landed without passing it. */
function watchedGate(s) {
  const { worktrees, checkout } = s.repository;
  const [claim, land] = [worktrees.claim.bind(worktrees), checkout.files.land.bind(checkout.files)];
  const [trees, green, ungated] = [new Map(), new Set(), []];
  vi.spyOn(worktrees, 'claim').mockImplementation(async (wanted) => {
    const worktree = await claim(wanted);
    trees.set(worktree.directory, wanted.tree);
    return worktree;
  });
  vi.spyOn(checkout.files, 'land').mockImplementation((work, receipts) => {
    if (work.base !== work.tree && !green.has(work.tree)) ungated.push(work.tree);
    return land(work, receipts);
  });
  const run = async ({ cwd }) => {
    const exitCode = isGreen(contents(cwd)) ? 0 : 1;
    if (exitCode === 0) green.add(trees.get(cwd));
    return { exitCode, output: '', stdout: '', stderr: '', timedOut: false };
  };
  return { gate: { ...s.gate('check'), setup: { ...s.setup(), run } }, ungated };
}

async function play({ writers, ...acts }) {
  const s = new Scratch({ '.gitignore': 'ignored/\n', tracked: textOf('tracked'), 'folder/tracked': textOf('folder') });
  const user = new User(s);
  const complaints = interleave(s, user, acts);
  const { gate, ungated } = watchedGate(s);
  const { repository } = s;
  const wordsOf = (id) => writers[id].edits.map((_, n) => `writer-${id}-${n}-${writers[id].quality}`);
  const hasLanded = (id) => s.landings.some(({ piece }) => piece.id === id);

  const write = async ({ edits, deletes }, id) => {
    const [piece, written] = [await s.work(String(id), {}, gate), edits.map(({ file }) => file)];
    const worktree = repository.worktrees.find(piece.id);
    const { directory } = worktree;
    let { base } = piece.work;
    for (const file of new Set(written)) base = await worktree.withOriginal(base, file);
    for (const [n, at] of edits.entries()) put(directory, withWord(directory, at, wordsOf(id)[n]));
    const deleted = deletes && !written.includes(deletes) ? wordsIn(read(directory, deletes) ?? '') : undefined;
    if (deleted) put(directory, { [deletes]: null });
    const { work } = await worktree.result({ base }, written);
    if (deleted && !deletes.startsWith('ignored/')) {
      const isAsked = (await repository.thrownAway(work, { earlier: () => [] })).includes(deletes);
      const safe = isAsked ? deleted : wordsIn(s.git('log', '-p', '-m'));
      expect(safe, 'deleting what is not committed asks').toEqual(expect.arrayContaining(deleted));
      for (const word of deleted) user.excused.add(word);
    }
    return { ...piece, work, files: await repository.changedFiles(work) };
  };

  const held = new Map();
  const deliver = async (piece, rounds = 2) => {
    const { resolvesConflicts, isUndone } = writers[piece.id];
    const verdict = await s.submit(piece);
    if (verdict.kind === 'conflict' && rounds > 0) {
      const { directory } = await s.claim(piece.id, verdict.merged.tree);
      const files = resolvesConflicts ? verdict.files.filter((file) => read(directory, file)) : [];
      const resolved = files.map((file) => [file, read(directory, file).replace(/^[<=>]{7}.*\n/gm, '')]);
      return deliver(await s.rework(piece, verdict.merged, Object.fromEntries(resolved)), rounds - 1);
    }
    s.queue.withdraw(piece.id);
    expect(verdict.kind, verdict.reason).not.toBe('blocked');
    const kept = await repository.pin(
      verdict.kind === 'landed' ? 'landed' : 'held',
      piece.id,
      verdict.merged ?? piece.work,
    );
    await repository.worktrees.release(piece.id);
    if (verdict.kind !== 'landed') {
      held.set(piece.id, kept.ref);
      s.unlanded.push({ ...piece, work: kept.work, isHeld: true });
    } else if (isUndone) {
      for (const word of wordsOf(piece.id)) user.excused.add(word);
      await s.undo(piece.id).catch((error) => expect(error.code, error.message).toBe('conflict'));
    }
    s.unlanded = s.unlanded.filter(({ id }) => !hasLanded(id));
  };

  const pieces = await Promise.all(writers.map(write));
  for (const isLate of [false, true])
    await Promise.all(pieces.filter(({ id }) => writers[id].isLate === isLate).map((piece) => deliver(piece)));

  if (complaints[0]) throw complaints[0];
  user.look();
  expect(ungated, 'each landed tree was green').toEqual([]);
  expect(s.storedObjects(), 'an untouched, untracked file is not stored').not.toContain('diary');
  expect(readdirSync(s.root, { recursive: true }).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  for (const { id } of pieces) {
    const kept = hasLanded(id) ? [...user.seen, ...user.excused] : wordsIn(s.git('show', held.get(id)));
    expect(kept, 'all work is landed or held').toEqual(expect.arrayContaining(wordsOf(id)));
    if (!hasLanded(id))
      expect(
        wordsOf(id).filter((word) => user.seen.has(word)),
        'held work stays out',
      ).toEqual([]);
  }
}

test('whatever writers, the user and the gate do, nothing is lost or leaked, and only green trees land', async () => {
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 6);
  const property = fc.asyncProperty(scenario, play).afterEach(() => void vi.restoreAllMocks());
  await fc.assert(property, { seed: 6, numRuns, endOnFailure: true });
}, 1_200_000);
