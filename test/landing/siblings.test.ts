import { expect, test } from 'vitest';
import {
  card,
  DONE,
  FAILS,
  gate,
  LINES,
  meanwhile,
  NOTHING_BAD,
  oneRound,
  openProject,
  signal,
  statusesOf,
} from '../support/landing.ts';
import { after, delegate, edit, meeting, read, type Script, sh, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';

const NEEDS_LIB = '! grep -qs uses main.txt || test -f lib.txt';
const writers = (ids: string[]) => Object.fromEntries(ids.map((id) => [id, WRITER]));

test('a conflict goes back to its writer, and markers that it leaves in never land', async () => {
  const meet = meeting(2);
  const steps = (id: string) => [write('name.txt', `${id}\n`), meet(DONE), read('name.txt')];
  const world = await openProject({
    files: { 'name.txt': 'base\n' },
    script: { lead: [delegate('a', 'b')], a: steps('a'), b: steps('b') },
  });
  const held = (await world.run()).changes.find(({ status }) => status === 'held');
  expect(world.calls(held?.agent ?? '')[3]?.latest).toMatch(/<<<<<<<.*>>>>>>>/s);
  expect((await world.cadre('changes', 'land', '--skip-gate')).code).toBe(1);
  expect(world.file('name.txt')).toMatch(/^[ab]\n$/);
});

test('writers who all add a line to one file, and resolve their conflicts, all land within one round', async () => {
  const ids = ['a', 'b', 'c', 'd', 'e'];
  const meet = meeting(ids.length);
  const script: Script = { lead: [delegate(...ids)] };
  for (const id of ids) {
    script[id] = (call) => {
      if (call.step === 0) return sh(`echo ${id} >> list.txt`);
      if (call.step === 1) return meet(DONE)();
      return /conflicts in/.test(call.latest) ? sh("grep -v '^[<=>|]' list.txt > new; mv new list.txt") : DONE;
    };
  }
  const world = await openProject({
    agents: writers(ids),
    config: oneRound('true'),
    files: { 'list.txt': '' },
    script,
  });
  expect((await world.run()).status).toBe('completed');
  expect(world.file('list.txt')?.trim().split('\n').sort()).toEqual(ids);
});

test('held work lands with the sibling that makes it green, completes its card and tells the lead', async () => {
  const isHeld = () => /NOT landed/.test(world.calls('lead').at(-1)?.text ?? '');
  const world = await openProject({
    config: oneRound('cmp api.txt client.txt'),
    files: { 'api.txt': '1', 'client.txt': '1' },
    script: {
      lead: [card('a'), card('b')],
      a: [write('api.txt', '2')],
      b: [write('client.txt', '2'), after(isHeld, DONE)],
    },
  });
  expect((await world.run()).status).toBe('completed');
  expect(world.calls('lead').at(-1)?.text).toMatch(/has landed after all/);
  expect([world.file('api.txt'), world.git('for-each-ref', 'refs/cadre/held')]).toEqual(['2', '']);
});

test('three pieces that are green only together land, though an unrelated red one is held', async () => {
  const parts = ['a', 'b', 'c'];
  const world = await openProject({
    agents: writers([...parts, 'red']),
    config: oneRound(`cmp a.txt b.txt && cmp b.txt c.txt && ${NOTHING_BAD}`),
    files: Object.fromEntries(parts.map((id) => [`${id}.txt`, '1'])),
    script: {
      lead: [delegate('red'), delegate(...parts)],
      red: [write('red.txt', 'bad')],
      ...Object.fromEntries(parts.map((id) => [id, [write(`${id}.txt`, '2')]])),
    },
  });
  expect(statusesOf(await world.run())).toEqual(['a landed', 'b landed', 'c landed', 'red held']);
});

test.each([
  { when: 'later work supplies what it lacked', step: 'nothing', status: 'landed' },
  { when: 'the lead has redone it', step: 'redo', status: 'held' },
  { when: 'the branch has been switched', step: 'switch', status: 'held' },
] as const)('held work is $status when $when', async ({ step, status }) => {
  const steps = {
    nothing: read(),
    redo: edit('main.txt', 'line 19;', 'uses lib'),
    switch: meanwhile(() => world.git('switch', '-c', 'other'), read()),
  };
  const world = await openProject({
    files: { 'main.txt': LINES },
    config: oneRound(NEEDS_LIB),
    script: { lead: [delegate('a'), steps[step], write('lib.txt', 'x')], a: [edit('main.txt', 'line 1;', 'uses lib')] },
  });
  expect(statusesOf(await world.run())).toEqual([`a ${status}`, 'lead landed']);
  expect(world.file('main.txt')?.includes('line 1;')).toBe(status === 'held');
});

test('a writer’s children work for its worktree, only the whole is gated, and a child that fails is held', async () => {
  const world = await openProject({
    agents: { c: WRITER },
    config: gate('ls *.txt | xargs >> "$HOME/signals/gated"'),
    script: {
      lead: [write('lead.txt', 'x'), delegate('a', 'b', 'c'), sh('ls *.txt')],
      a: [sh('cp lead.txt a.txt')],
      b: [write('b.txt', 'b')],
      c: [write('c.txt', 'half'), FAILS],
    },
  });
  expect((await world.run()).changes).toMatchObject([
    { agent: 'lead', status: 'landed', files: ['a.txt', 'b.txt', 'lead.txt'] },
    { agent: 'c', status: 'held', files: ['c.txt'] },
  ]);
  expect(world.calls('lead')[3]?.latest).toMatch(/a\.txt\nb\.txt\nlead\.txt/);
  expect(signal(world, 'gated')).toBe('a.txt b.txt lead.txt\n');
});

test('a colleague who takes back an edit that its child has built on is held', async () => {
  const world = await openProject({
    config: oneRound(NEEDS_LIB),
    script: { lead: [write('lib.txt', 'x'), delegate('a'), sh('rm lib.txt')], a: [write('main.txt', 'uses lib')] },
  });
  expect((await world.run()).changes).toMatchObject([
    { status: 'held', files: ['main.txt'], reason: expect.not.stringMatching(/before/) },
  ]);
});

test('a colleague that waits for the user holds up no other, and lands beside its work', async () => {
  const world = await openProject({
    agents: { other: { tier: 'primary' } },
    files: { 'shared.txt': LINES },
    script: {
      lead: [edit('shared.txt', 'line 1;', 'lead;'), sh('ls', { inCheckout: true })],
      other: [edit('shared.txt', 'line 15;', 'other;')],
    },
  });
  const server = await world.serve();
  const id = await server.begin();
  const [approval] = await server.approvals();
  expect((await world.cadre('run', '--agent', 'other', 'Go.')).code).toBe(0);
  expect(world.file('shared.txt')).toBe(LINES.replace('line 15;', 'other;'));
  await server.answer(approval?.id ?? '', 'once');
  await server.settled(id);
  expect(world.file('shared.txt')).toMatch(/lead;.*other;/s);
});

test('a card starts from what its assigner had written', async () => {
  const world = await openProject({
    script: { lead: [write('plan.txt', 'The plan.'), card('a'), sh('true')], a: [read('plan.txt')] },
  });
  expect([(await world.run()).status, world.calls('a')[1]?.results]).toEqual(['completed', ['The plan.']]);
});
