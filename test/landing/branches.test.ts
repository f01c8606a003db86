import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAsUser, obey, order, subjects } from '../support/branches.ts';
import { FAILS, gate, LINES, NOTHING_BAD, PAUSE, paused, putProgram, release } from '../support/landing.ts';
import { delegate, eventually, inOneReply, read, say, sh, use, write } from '../support/script.ts';
import { openWorld, type World, type WorldOptions, WRITER } from '../support/world.ts';

async function openRepository({ script, config = gate(NOTHING_BAD), ...options }: WorldOptions = {}) {
  const world = await openWorld({
    ...options,
    config: { security: { allow: ['run_command'] }, ...config },
    script: { lead: obey, 'job:describe': FAILS, ...script },
  });
  world.git('config', 'user.name', 'Uma User');
  world.git('config', 'user.email', 'uma@example.com');
  world.put('../user/signals/.keep', '');
  return world;
}

async function serve(world: World) {
  const server = await world.serve();
  const branch = async (name: string) => {
    const { branches } = await server.api('GET /branches');
    return server.api('GET /branches/:id', { id: branches.find((each) => each.name === name)?.id });
  };
  return {
    ...server,
    branch,
    work: async (name: string | undefined, title: string, line: string, base?: string) =>
      server.settled(await server.begin(order(title, line), { branch: name, base })),
    act: (id: string, action: string, more = {}) => server.api('POST /changes/:id', { id, body: { action, ...more } }),
    actOn: async (name: string, action: string) =>
      server.api('POST /branches/:id', { id: (await branch(name)).branch.id, body: { action } }),
  };
}

const filesOn = (world: World, commit: string) => world.git('ls-tree', '--name-only', commit).trim().split('\n');
const checkoutOf = (world: World) => world.git('status', '--short', '--branch') + world.git('diff', 'HEAD');

test('each landing is one signed commit of the user’s, beside the checkout, and its undo is a revert', async () => {
  let description = say('Greet the world\n\nIt was silent.');
  const world = await openRepository({
    config: gate(`${NOTHING_BAD} && { test ! -e d.md || test -e c.md; }`),
    script: { 'job:describe': () => description },
  });
  const key = join(world.root, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  world.put('../signers', `uma@example.com ${world.file('../key.pub')}`);
  const signing = {
    'gpg.format': 'ssh',
    'user.signingKey': key,
    'gpg.ssh.allowedSignersFile': `${world.root}/signers`,
  };
  for (const setting of Object.entries({ ...signing, 'commit.gpgSign': 'true' })) world.git('config', ...setting);
  world.put('README.md', 'Half an edit.\n');
  world.put('staged.txt', 'bad');
  world.git('add', 'staged.txt');
  world.put('untracked.txt', 'bad');
  const checkout = checkoutOf(world);

  const first = await world.run(order('Say hello', 'cat README.md *.txt > a.md; true'), '--branch', 'feat/x');
  const tip = world.git('rev-parse', 'feat/x').trim();
  expect(first).toMatchObject({ code: 0, branch: 'feat/x', changes: [{ status: 'landed', commit: tip }] });
  expect(world.git('log', '--format=%an <%ae> %cn %G? %s', 'main..feat/x')).toBe(
    'Uma User <uma@example.com> Uma User G Greet the world\n',
  );
  expect(filesOn(world, 'feat/x')).toEqual(['README.md', 'a.md']);
  expect(world.git('show', 'feat/x:a.md')).toBe('A project to test with.\n');

  description = FAILS;
  const server = await serve(world);
  await server.work('feat/x', 'Copy it', 'cp a.md b.md', 'main');
  await server.act(first.changes[0].id, 'undo');
  expect(subjects(world, 'main..feat/x')).toEqual([expect.stringMatching(/^Revert/), 'Copy it', 'Greet the world']);
  expect(filesOn(world, 'feat/x')).toEqual(['README.md', 'b.md']);
  expect(world.git('log', '--format=%G?', 'main..feat/x')).toBe('G\nG\nG\n');

  rmSync(key);
  const unsigned = await server.work('feat/x', 'Go on', 'touch c.md');
  expect(unsigned.changes).toMatchObject([{ status: 'held', reason: expect.stringMatching(/sign/) }]);
  world.git('config', 'commit.gpgSign', 'false');
  await server.act(unsigned.changes[0].id, 'branch', { name: 'aside' });
  expect(world.git('rev-parse', 'aside^')).toBe(world.git('rev-parse', 'feat/x'));
  await server.act(unsigned.changes[0].id, 'land');
  await server.work('feat/x', 'Need it', 'cp c.md d.md');
  await expect(server.act(unsigned.changes[0].id, 'undo')).rejects.toThrow(/must pass the checks/);
  await server.work('from-x', 'Build on it', 'cp d.md e.md', 'feat/x');
  expect(subjects(world, 'feat/x..from-x')).toEqual(['Build on it']);

  const refs = world.git('for-each-ref');
  for (const branch of ['a b', 'a..b', '--force', 'HEAD', '@', '@{-1}', 'x.lock', 'x/', 'feat', 'main/x', 'a\0', ' '])
    await expect(server.begin('Go.', { branch }), branch).rejects.toThrow(/^4\d\d: .*branch/);
  for (const base of ['missing', '--all', 'HEAD:README.md'])
    await expect(server.begin('Go.', { branch: 'new', base }), base).rejects.toThrow(/^4\d\d/);
  expect([world.git('for-each-ref'), checkoutOf(world)]).toEqual([refs, checkout]);
});

test('a branch keeps what others commit, and where it is checked out it moves as a fast-forward would', async () => {
  const world = await openRepository({ config: gate(`test ! -e slow.txt || { ${PAUSE}; }`) });
  const server = await serve(world);
  const slow = server.work('x', 'Be slow', 'echo slow > slow.txt');
  await paused(world);
  expect((await server.work('y', 'Overtake', 'touch y.txt')).changes).toMatchObject([{ status: 'landed' }]);
  world.git('switch', 'x');
  commitAsUser(world, 'theirs.txt', 'theirs\n');
  world.put('README.md', 'Unstaged.\n');
  world.put('staged.txt', '');
  world.git('add', 'staged.txt');
  const checkout = checkoutOf(world);
  release(world);
  await slow;
  expect(subjects(world, 'main..x')).toEqual(['Be slow', 'Edit theirs.txt']);
  expect([world.file('slow.txt'), checkoutOf(world)]).toEqual(['slow\n', checkout]);

  const { changes } = await server.work('x', 'Rewrite', 'echo Rewritten. > README.md');
  expect(changes).toMatchObject([{ status: 'held', reason: expect.stringContaining('README.md') }]);
  expect([checkoutOf(world), (await server.branch('x')).branch.gate]).toEqual([checkout, 'held']);

  world.git('stash');
  world.git('switch', 'main');
  world.git('worktree', 'add', '../linked', 'x');
  await server.act(changes[0].id, 'land');
  expect([world.file('../linked/README.md'), world.git('-C', '../linked', 'status', '--short')]).toEqual([
    'Rewritten.\n',
    '',
  ]);
  world.put('../linked/new.txt', 'Untracked.');
  const blocked = await server.work('x', 'Add', 'echo new > new.txt');
  expect(blocked.changes).toMatchObject([{ status: 'held', reason: expect.stringContaining('new.txt') }]);
  expect([world.file('../linked/new.txt'), checkoutOf(world)]).toEqual(['Untracked.', '## main\n']);
});

test('a branch is updated from its base and applied to the checkout, each under the gate as it is there', async () => {
  const world = await openRepository({
    files: { 'shared.txt': LINES, 'check.sh': '! { test -e old.txt && test -e new.txt; }\n' },
    config: gate('sh check.sh'),
    script: {
      lead: (call) => {
        if (call.latest.includes('conflicts in shared.txt'))
          return sh("sed -i.bak -e '/^[<=>|]/d' -e '/^line 2;/d' shared.txt; rm shared.txt.bak");
        return call.latest.includes('`sh check.sh` failed') ? sh('rm old.txt') : obey(call);
      },
    },
  });
  const server = await serve(world);
  const update = async () => {
    await server.actOn('x', 'update');
    await server.settled((await server.branch('x')).branch.conversationId);
    const { behind, diff } = await server.branch('x');
    expect([behind, world.git('rev-list', 'x..main')]).toEqual([0, '']);
    return [...diff.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);
  };
  world.put('check.sh', 'false\n');
  await server.work('x', 'Edit', "sed -i.bak 's/line 2;/branch;/' shared.txt; rm *.bak; touch old.txt");
  await expect(server.actOn('x', 'apply')).rejects.toThrow(/check\.sh/);
  expect(world.file('old.txt')).toBeUndefined();
  world.git('checkout', 'check.sh');

  commitAsUser(world, 'other.txt', 'other\n');
  expect((await server.branch('x')).behind).toBe(1);
  const [calls, before] = [world.calls('lead').length, world.git('rev-parse', 'x')];
  expect((await Promise.all([update(), server.actOn('x', 'update')]))[0]).toEqual(['old.txt', 'shared.txt']);
  expect([world.calls('lead').length, world.git('rev-parse', 'x^')]).toEqual([calls, before]);
  const updated = world.git('rev-parse', 'x');
  await update();
  expect(world.git('rev-parse', 'x')).toBe(updated);

  commitAsUser(world, 'shared.txt', LINES.replace('line 2;', 'base;'));
  expect(await update()).toEqual(['old.txt', 'shared.txt']);
  expect(world.git('show', 'x:shared.txt')).toMatch(/line 1;\n(base;\nbranch;|branch;\nbase;)\nline 3;/);
  commitAsUser(world, 'new.txt', '');
  expect(await update()).toEqual(['shared.txt']);
  const merge = (await server.branch('x')).changes.find(({ merges }) => merges);
  await expect(server.act(merge.id, 'undo')).rejects.toThrow(/merge/);

  world.put('shared.txt', world.file('shared.txt').replace('line 17;', 'mine;'));
  const applied = world.git('show', 'x:shared.txt').replace('line 17;', 'mine;');
  for (const _time of ['first', 'second']) {
    await server.actOn('x', 'apply');
    expect([world.file('shared.txt'), world.git('status', '--short')]).toEqual([applied, ' M shared.txt\n']);
  }
  await server.work('x', 'Edit again', "sed -i.bak 's/branch;/again;/' shared.txt; rm *.bak; touch draft");
  await server.actOn('x', 'apply');
  expect([world.file('shared.txt'), world.file('draft')]).toEqual([applied.replace('branch;', 'again;'), '']);
  await server.work('x', 'Take it back', 'rm draft');
  await server.actOn('x', 'apply');
  expect(world.file('draft')).toBeUndefined();
});

test('a branch that conflicts with uncommitted edits is not applied, and the advice given works', async () => {
  const world = await openRepository({ files: { 'a.txt': 'base\n' } });
  const server = await serve(world);
  await server.work('x', 'Edit', 'echo branch > a.txt; touch new.txt');
  world.put('a.txt', 'mine\n');
  await expect(server.actOn('x', 'apply')).rejects.toThrow(/not applied.*a\.txt.*Stash your own edits/);
  expect([world.file('a.txt'), world.file('new.txt')]).toEqual(['mine\n', undefined]);
  world.git('stash');
  await server.actOn('x', 'apply');
  expect([world.file('a.txt'), world.file('new.txt')]).toEqual(['branch\n', '']);
});

test('specialists, cards and handoffs work on the branch, and a landing that is killed is made once', async () => {
  const world = await openRepository({
    agents: { a: WRITER, b: WRITER, peer: { tier: 'primary' } },
    script: {
      lead: (call) =>
        [
          delegate('a'),
          inOneReply(
            read('a.txt'),
            use('assign_task', { title: 'Copy', goalDescription: 'Copy it.', agentId: 'b' }),
            use('handoff_to_colleague', { agentId: 'peer', reason: 'Yours.', summary: 'Copy it.' }),
          ),
        ][call.text.includes('Share it out.') ? call.step : -1] ?? obey(call),
      a: [write('a.txt', 'On the branch.\n')],
      b: [sh('cp a.txt b.txt')],
      peer: [sh('cp a.txt peer.txt')],
    },
  });
  // The command waits before or after git moves the branch, whichever the test has asked for.
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const stopAt = (moment) =>
    `if test -e ~/${moment} && test "$(${git} -C ${world.project} rev-parse x)" != "$(cat ~/${moment})"; then ${PAUSE}; fi`;
  putProgram(world, 'git', `${git} "$@"; code=$?; ${stopAt('after')}; exit $code`);
  let server = await serve(world);
  await server.begin('Share it out.', { branch: 'x' });
  await eventually(() => filesOn(world, 'x').length === 4);
  await eventually(async () =>
    (await server.api('GET /conversations')).conversations.every(({ state }) => state === 'idle'),
  );
  expect(world.calls('lead')[2].results[0]).toContain('On the branch.');
  expect([subjects(world, 'main..x').length, checkoutOf(world)]).toEqual([3, '## main\n']);

  world.put('../user/after', world.git('rev-parse', 'x'));
  const id = await server.begin(order('Outlive it', 'echo once >> once.txt'), { branch: 'x' });
  await paused(world);
  await server.kill();
  release(world);
  server = await serve(world);
  const commit = world.git('rev-parse', 'x').trim();
  expect(await server.settled(id)).toMatchObject({ status: 'completed', changes: [{ status: 'landed', commit }] });
  expect([world.git('rev-parse', 'x').trim(), world.git('show', 'x:once.txt')]).toEqual([commit, 'once\n']);
});

test('landed work is committed without the user’s own edits, also where they share a file', async () => {
  const edit = (line) => `sed -i.bak 's/line ${line};/agent;/' shared.txt; rm *.bak`;
  const world = await openRepository({
    files: { 'shared.txt': LINES },
    agents: { a: WRITER, b: WRITER, c: WRITER, d: WRITER },
    script: {
      lead: [delegate('a', 'b', 'c', 'd'), sh('rm scratch.txt')],
      a: [sh(edit(10))],
      b: [write('b.txt', 'b\n')],
      c: [write('c.txt', 'c\n')],
      d: [write('scratch.txt', '')],
    },
  });
  const edited = (...lines) => lines.reduce((text, [n, word]) => text.replace(`line ${n};`, `${word};`), LINES);
  const [staged, agent, unstaged] = [
    [1, 'staged'],
    [10, 'agent'],
    [18, 'unstaged'],
  ];
  world.put('shared.txt', edited(staged));
  world.git('add', 'shared.txt');
  world.put('shared.txt', edited(staged, unstaged));
  world.put('mine.txt', 'mine');
  const server = await serve(world);
  const { changes } = await server.settled(await server.begin());
  const [a, b] = ['a', 'b'].map((name) => changes.find((change) => change.agent === name).id);

  await server.act(b, 'branch', { name: 'all', wholeRequest: true });
  expect(world.git('diff', '--name-only', 'main', 'all')).toBe('b.txt\nc.txt\nshared.txt\n');
  expect(world.git('show', 'all:shared.txt')).toBe(edited(agent));

  const { change } = await server.act(a, 'commit', { message: 'Change line 10' });
  expect(world.git('log', '-1', '--format=%H %an %s')).toBe(`${change.commit} Uma User Change line 10\n`);
  expect([world.git('show', 'HEAD:shared.txt'), world.git('show', ':shared.txt'), world.file('shared.txt')]).toEqual([
    edited(agent),
    edited(staged, agent),
    edited(staged, agent, unstaged),
  ]);
  await expect(server.act(a, 'commit')).rejects.toThrow(/committed/);

  expect(await world.cadre('changes', 'commit')).toMatchObject({ code: 0 });
  expect(world.git('diff', 'main', 'all') + world.git('status', '--short')).toBe('MM shared.txt\n?? mine.txt\n');
});

test('a switch in the checkout leaves a branch its gate, and work that is green only together is one commit', async () => {
  const both = 'test ! -e bad && { test -e a.txt && test -e b.txt || test ! -e a.txt -a ! -e b.txt; }';
  const switchAway = () => {
    world.git('switch', '--quiet', 'old');
    return delegate('a', 'b', 'c');
  };
  const world = await openRepository({
    config: {},
    agents: { a: WRITER, b: WRITER, c: WRITER },
    script: { lead: [switchAway], a: [write('a.txt', 'a')], b: [write('b.txt', 'b')], c: [write('bad', 'c')] },
  });
  world.git('branch', 'old');
  world.put('.cadre/config.yaml', JSON.stringify(gate(both)));
  world.git('add', '.cadre');
  world.git('commit', '--quiet', '-m', 'Add a gate');
  await world.cadre('trust', '--yes');
  const { status } = await world.run('Go.', '--branch', 'x');
  expect([status, world.git('log', '--format=%an', '--name-only', 'main..x')]).toEqual([
    'partial',
    'Uma User\n\na.txt\nb.txt\n',
  ]);
});
