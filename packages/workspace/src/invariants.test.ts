import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { put, read, Scratch } from './scratch.test-support.ts';

// Every edit adds a unique word to one line, so a word that is missing at the end is a byte that was lost.
const TEXT = 'line\n'.repeat(12);
const FILES = ['tracked', 'folder/tracked', 'untracked', 'new', 'ignored/new'];
const place = fc.record({ file: fc.constantFrom(...FILES), line: fc.constantFrom(0, 4, 8) });
const writer = fc.record({
  edits: fc.array(place, { minLength: 1, maxLength: 2 }),
  quality: fc.constantFrom('fine', 'fine', 'fine', 'bad', 'left', 'right'),
  resolvesConflicts: fc.boolean(),
  late: fc.boolean(),
});
const scenario = fc.record({
  writers: fc.array(writer, { minLength: 2, maxLength: 4 }),
  before: fc.array(place, { maxLength: 2 }),
  duringGates: fc.array(fc.option(place, { freq: 3 }), { maxLength: 4 }),
});

function addWord(directory, { file, line }, word) {
  const lines = (read(directory, file) ?? TEXT).split('\n');
  lines[line] += ` ${word}`;
  put(directory, { [file]: lines.join('\n') });
}

const contents = (directory) => FILES.map((file) => read(directory, file) ?? '').join('');
const wordsIn = (text) => new Set(text.match(/(user|writer)-\S+/g));
/** Red with any bad work, and with just one of two halves. */
const isGreen = (text) => !text.includes('-bad') && text.includes('-left') === text.includes('-right');

async function play({ writers, before, duringGates }) {
  const s = new Scratch({ '.gitignore': 'ignored/\n', tracked: TEXT, 'folder/tracked': TEXT });
  s.put({ untracked: TEXT });
  const untouched = () => [s.read('.git/index'), s.git('reflog'), s.git('branch', '-v')];
  const gitState = untouched();
  const usersWords = [];
  const userEdits = (at) => at && addWord(s.root, at, usersWords[usersWords.push(`user-${usersWords.length}`) - 1]);

  const run = async ({ cwd }) => {
    const exitCode = isGreen(contents(cwd)) ? 0 : 1;
    if (exitCode === 0) appendFileSync(join(s.top, 'green'), `${s.gitIn(cwd, 'rev-parse', 'HEAD^{tree}')}`);
    return { exitCode, output: '', stdout: '', stderr: '', timedOut: false };
  };
  const gate = { ...s.gate('check'), setup: { ...s.setup(), run } };
  const wordsOf = (id) => writers[id].edits.map((_, n) => `writer-${id}-${n}-${writers[id].quality}`);
  const pieces = await Promise.all(
    writers.map(async ({ edits }, id) => {
      const piece = await s.work(String(id), {}, gate);
      const directory = await s.repository.worktrees.claim(piece.id, piece.work.base);
      for (const [n, at] of edits.entries()) addWord(directory, at, wordsOf(id)[n]);
      return { ...piece, work: { ...piece.work, tree: await s.repository.snapshot(directory, FILES) } };
    }),
  );
  before.forEach(userEdits);
  const saves = [...duringGates];
  s.duringGate = () => userEdits(saves.shift());

  const checkout = s.repository.workingTree(s.root);
  const write = checkout.write.bind(checkout);
  const landings = [];
  vi.spyOn(checkout, 'write').mockImplementation(async (work, receipts) => {
    const saved = await write(work, receipts);
    if (saved.length === 0 && work.base !== work.tree) landings.push({ tree: work.tree, text: contents(s.root) });
    return saved;
  });

  const fates = new Map();
  const drive = async (piece, rounds = 2) => {
    const verdict = await s.queue.submit(piece);
    expect(verdict.kind, verdict.reason).not.toBe('blocked');
    if (verdict.kind === 'landed') {
      for (const { id } of [piece, ...verdict.along]) fates.set(id, 'landed');
      s.unlanded = s.unlanded.filter(({ id }) => fates.get(id) !== 'landed');
    } else if (verdict.kind === 'conflict' && rounds > 0) {
      const directory = await s.repository.worktrees.claim(piece.id, verdict.merged.tree);
      for (const file of writers[piece.id].resolvesConflicts ? verdict.files : []) {
        put(directory, { [file]: read(directory, file).replace(/^[<=>]{7}.*\n/gm, '') });
      }
      await drive({ ...piece, work: { ...verdict.merged, tree: await s.repository.snapshot(directory) } }, rounds - 1);
    } else {
      s.unlanded.push({ ...piece, work: verdict.merged });
      const ref = await s.repository.keep('held', piece.id, verdict.merged);
      if (!fates.has(piece.id)) fates.set(piece.id, ref);
    }
    await s.repository.worktrees.release(piece.id);
  };
  for (const late of [false, true])
    await Promise.all(pieces.filter(({ id }) => writers[id].late === late).map((piece) => drive(piece)));

  const final = wordsIn(contents(s.root));
  expect([...final], "no byte of the user's is lost").toEqual(expect.arrayContaining(usersWords));
  expect(untouched()).toEqual(gitState);
  expect(readdirSync(s.root, { recursive: true }).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  for (const { id } of pieces) {
    const landed = fates.get(id) === 'landed';
    const kept = landed ? final : wordsIn(s.git('show', fates.get(id)));
    expect([...kept], 'all work is landed or held').toEqual(expect.arrayContaining(wordsOf(id)));
    expect(wordsOf(id).some((word) => final.has(word))).toBe(landed);
  }
  for (const { tree, text } of landings) {
    expect(read(s.top, 'green'), 'each landed tree was green').toContain(tree);
    expect(isGreen(text) && !/^[<=>]{7}/m.test(text)).toBe(true);
  }
}

test('whatever writers, the user and the gate do, nothing is lost and only green trees land', async () => {
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 10);
  await fc.assert(fc.asyncProperty(scenario, play), { seed: 6, numRuns, endOnFailure: true });
}, 1_200_000);
