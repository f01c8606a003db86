import { execSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import {
  changesOf,
  DONE,
  gate,
  HAS_SANDBOX,
  LINES,
  meanwhile,
  oneRound,
  openProject,
  PAUSE,
  paused,
  putProgram,
  release,
  statusesOf,
} from '../support/landing.ts';
import { delegate, edit, eventually, hang, read, type Script, say, sh, use, write } from '../support/script.ts';

const UNCONFINED = { security: { sandbox: 'off' } };
const GIT_VIEWS = ['status --porcelain --branch', 'diff', 'diff --cached', 'log --format=%H'];

test('git answers in a worktree as in the checkout, and what the user saves meanwhile is no change', async () => {
  const world = await openProject({
    config: gate('false'),
    files: { 'staged.txt': 'one\n' },
    script: { lead: [sh(`${GIT_VIEWS.map((view) => `git ${view}`).join('; ')}; ${PAUSE}`)] },
  });
  world.put('staged.txt', 'two\n');
  world.git('add', 'staged.txt');
  world.put('README.md', 'Edited.\n');
  world.put('notes.txt', 'Untracked.');
  const expected = GIT_VIEWS.map((view) => world.git(...view.split(' '))).join('');
  const run = world.run('What have I changed?');
  await paused(world);
  world.put('notes.txt', 'Saved meanwhile.');
  release(world);
  expect(await run).toMatchObject({ status: 'completed', changes: [] });
  expect([world.calls('lead')[1]?.results[0]?.trim(), world.file('notes.txt'), await changesOf(world)]).toEqual([
    expected.trim(),
    'Saved meanwhile.',
    [],
  ]);
});

test('a colleague resolves the user’s merge conflict, and the work lands in that merge', async () => {
  const world = await openProject({
    config: gate('! grep "^<<<" name.txt'),
    files: { 'name.txt': 'base\n' },
    script: { lead: [sh('git status --porcelain; cat name.txt'), sh('echo both > name.txt')] },
  });
  for (const branch of ['theirs', 'ours']) {
    world.git('switch', '-c', branch, 'main');
    world.put('name.txt', `${branch}\n`);
    world.git('commit', '--all', `--message=${branch}`);
  }
  expect(() => world.git('merge', 'theirs')).toThrow();
  expect(statusesOf(await world.run('Resolve my conflict.'))).toEqual(['lead landed']);
  expect(world.calls('lead')[1]?.latest).toMatch(/UU name\.txt\n<<<<<<</);
  expect([world.file('name.txt'), world.git('status', '--porcelain')]).toEqual(['both\n', 'UU name.txt\n']);
});

test('neither a push from a worktree nor the repository gets files that the work did not touch', async () => {
  const world = await openProject({
    files: { '.gitignore': '*.bin\n' },
    script: {
      lead: [
        edit('large.bin', 'absent', 'x'),
        write('a.txt', 'a'),
        () => sh(`git push ${world.root}/remote.git HEAD:refs/heads/main`, { unsandboxed: true }),
      ],
    },
  });
  const own = { '.env': 'PASSWORD=swordfish', 'notes.txt': 'Private.', 'large.bin': 'Large.\n'.repeat(100_000) };
  for (const [path, content] of Object.entries(own)) world.put(path, content);
  world.git('init', '--bare', '../remote.git');
  expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['a.txt'] }]);
  expect(world.git('-C', '../remote.git', 'rev-parse', 'main')).toBe(world.git('rev-parse', 'main'));
  const stored = world.git('cat-file', '--batch-all-objects', '--batch-check');
  expect(Object.keys(own).filter((path) => stored.includes(world.git('hash-object', path).trim()))).toEqual([]);
});

test('ignored files that file tools wrote land, those of a command are named, and the user’s are safe from it', async () => {
  const world = await openProject({
    files: { '.gitignore': '*.cfg\n*.out\nnode_modules/\n', '.worktreeinclude': 'local.cfg\n' },
    script: {
      lead: [
        write('plan.cfg', 'The plan.'),
        delegate('a', 'b'),
        sh('touch report.out node_modules/new.js; mkdir .pytest_cache; echo "*" > .pytest_cache/.gitignore'),
      ],
      a: [edit('local.cfg', '1', '2'), sh('echo spoilt > node_modules/dep.js')],
      b: [read('plan.cfg')],
    },
  });
  world.put('local.cfg', 'port=1\n');
  world.put('node_modules/dep.js', 'sound');
  expect((await world.run()).changes).toMatchObject([
    {
      status: 'landed',
      files: ['local.cfg', 'plan.cfg'],
      notes: [expect.stringMatching(/did not land: report\.out\. Copies/)],
    },
  ]);
  expect(world.calls('b')[1]?.results).toEqual(['The plan.']);
  expect(['local.cfg', 'report.out', 'node_modules/dep.js'].map((path) => world.file(path))).toEqual([
    'port=2\n',
    undefined,
    'sound',
  ]);
});

test('a worktree can be reset and cleaned without harm to the user’s uncommitted secrets', async () => {
  const world = await openProject({
    files: { '.env.development': 'A=1\n' },
    script: { lead: [sh('git reset --hard; git clean -fd; git checkout -- .'), write('a.txt', 'a')] },
  });
  world.put('.env', 'B=2\n');
  world.put('.env.development', 'A=3\n');
  expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['a.txt'] }]);
});

test('a worktree holds no copy of a home inside the repository', async () => {
  const world = await openProject({ script: { lead: [sh('find . -name cadre.db > seen.txt')] } });
  world.env.CADRE_HOME = join(world.project, 'my-home');
  renameSync(world.home, world.env.CADRE_HOME);
  expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['seen.txt'] }]);
  expect(world.file('seen.txt')).toBe('');
});

test('a worktree that is deleted from outside is made anew, and its writer is told', async () => {
  const script: Script = { lead: [sh('echo a > a.txt; pwd'), hang] };
  const world = await openProject({ script, config: UNCONFINED });
  const run = world.start('run', '--yes', 'Go.');
  const worktree = await eventually(() => world.calls('lead')[1]?.results[0]?.trim());
  await run.kill();
  expect(worktree).toContain('/.eyas-worktrees/');
  rmSync(worktree, { recursive: true });
  script.lead = ({ latest }) => (/Make them again/.test(latest) ? write('a.txt', 'again') : undefined);
  await world.json('resume', '--yes');
  expect(world.file('a.txt')).toBe('again');
});

test('work whose worktree is deleted before it is read is held as gone, and a retry has it made again', async () => {
  const clear = meanwhile(() =>
    rmSync(join(world.env.HOME, '.local/state/cadre/.eyas-worktrees'), { recursive: true }),
  );
  const script: Script = { lead: [write('a.txt', 'first'), clear] };
  const world = await openProject({ script });
  const { status, changes } = await world.run();
  expect([status, changes]).toMatchObject(['failed', [{ reason: expect.stringMatching(/edits are gone\. Retry/) }]]);
  script.lead = ({ latest }) => (/Make them again/.test(latest) ? write('a.txt', 'again') : undefined);
  await world.json('changes', 'retry', changes[0]?.id ?? '');
  expect(world.file('a.txt')).toBe('again');
});

test('files that a power cut has emptied do not land so, and their writer is told', async () => {
  const script: Script = { lead: [sh('echo new > new.txt; pwd'), hang] };
  const files = { 'kept.txt': 'kept', 'cleared.txt': 'old', 'blank.txt': '' };
  const world = await openProject({ script, config: UNCONFINED, files });
  const run = world.start('run', '--yes', 'Go.');
  const worktree = await eventually(() => world.calls('lead')[1]?.results[0]?.trim());
  await run.kill();
  const emptyBeforeBoot = (names: string) =>
    execSync(`tee ${names} </dev/null && touch -t 200001010000 ${names}`, { cwd: worktree });
  emptyBeforeBoot('kept.txt blank.txt');
  // So that those two seem untouched since the worktree was filled.
  const index = `${worktree.replace(/\.eyas-worktrees\/(.+)\//, 'repositories/$1/worktrees/')}/claimed-index`;
  await eventually(() => {
    chmodSync(index, 0o644);
    return statSync(index).ctimeMs > statSync(join(worktree, 'blank.txt')).ctimeMs;
  });
  emptyBeforeBoot('cleared.txt new.txt');
  script.lead = ({ latest }) =>
    /are empty: cleared.txt,? (and )?new.txt\./.test(latest) ? sh('printf again > new.txt') : undefined;
  await world.json('resume', '--yes');
  expect(['kept.txt', 'cleared.txt', 'new.txt'].map((name) => world.file(name))).toEqual(['kept', '', 'again']);
});

test('a project may be a subfolder, an empty folder, or one that git ignores', async () => {
  const world = await openProject({
    config: gate('test -f out.txt'),
    files: { '.gitignore': 'scratch/\n', 'scratch/in.txt': 'ignored', 'app/in.txt': 'tracked' },
    script: { lead: [read('../README.md'), sh('cat in.txt > out.txt')] },
  });
  mkdirSync(join(world.project, 'new'));
  const folders = ['app', 'new', 'scratch'];
  for (const folder of folders) await world.run('Go.', '--cwd', folder);
  expect(folders.map((folder) => world.file(`${folder}/out.txt`))).toEqual(['tracked', '', 'ignored']);
  expect(world.calls('lead')[1]?.latest).toMatch(/outside/);
});

test('a plain folder has the same gate, diff and undo, and nothing is put into it', async () => {
  const world = await openProject({
    git: false,
    config: oneRound(),
    script: { lead: [sh('ls'), DONE, write('a.txt', 'bad'), DONE, edit('a.txt', 'bad', 'good')] },
  });
  expect(await world.run('Look.')).toMatchObject({ status: 'completed', changes: [] });
  expect([statusesOf(await world.run('Write.')), readdirSync(world.project)]).toEqual([['lead held'], ['README.md']]);
  const { changes } = await world.run('Mend it.');
  expect(readdirSync(world.project)).toEqual(['README.md', 'a.txt']);
  expect((await world.cadre('changes', 'show', changes[0]?.id ?? '')).stdout).toMatch(/\+good/);
  await world.cadre('changes', 'undo');
  expect(readdirSync(world.project)).toEqual(['README.md']);
});

test('`git clone X .` works in an empty project', async () => {
  const world = await openProject({ script: { lead: [sh('ls -A; git clone -q "$HOME/origin" .')] } });
  renameSync(world.project, join(world.root, 'user/origin'));
  mkdirSync(world.project);
  expect(statusesOf(await world.run())).toEqual(['lead landed']);
  expect(world.calls('lead')[1]?.results[0]).not.toMatch(/fatal|Exit code/);
  expect(world.file('README.md')).toBe('A project to test with.\n');
});

test('with a git that is too old nothing changes, and the writer is told why', async () => {
  const world = await openProject({ script: { lead: [write('a.txt', 'a')] } });
  putProgram(world, 'git', 'echo git version 2.30.1');
  const report = await world.run();
  expect(`${report.error?.message} ${world.calls('lead')[1]?.latest}`).toMatch(/2\.38/);
  expect([report.changes, world.file('a.txt')]).toEqual([[], undefined]);
});

test('work that was begun under a clock two minutes ahead goes on in another process', async () => {
  const script: Script = {
    lead: [write('lead.txt', 'x'), use('assign_task', { title: 'A', goalDescription: 'Work.', agentId: 'a' })],
    a: [write('a.txt', 'a'), hang],
  };
  const world = await openProject({ script, config: gate('true') });
  world.put('../ahead.mjs', 'const { now } = Date;\nDate.now = () => now() + 120_000;\n');
  world.env.NODE_OPTIONS = `--import=${pathToFileURL(join(world.root, 'ahead.mjs'))}`;
  const run = world.start('run', '--yes', 'Go.');
  await eventually(() => world.calls('a')[1] && world.file('lead.txt'));
  await run.kill();
  world.env.NODE_OPTIONS = undefined;
  script.a = [DONE, write('second.txt', 'a')];
  const report = await world.json('resume', '--yes');
  expect([report.status, statusesOf(report)]).toEqual(['completed', ['a landed', 'lead landed']]);
  await world.cadre('changes', 'undo');
  expect([world.file('lead.txt'), world.file('a.txt')]).toEqual(['x', undefined]);
});

test('a switch of branch, and an ignored file that a command changes, are told of', async () => {
  const world = await openProject({
    files: { '.gitignore': '*.cfg\n' },
    script: { lead: [sh('git switch -q -c other; echo port=2 > local.cfg; touch a.txt')] },
  });
  world.put('local.cfg', 'port=1\n');
  const { changes } = await world.run();
  expect(world.calls('lead')[1]?.results[0]).toContain('has not switched with you');
  expect(changes[0]?.notes).toEqual([
    expect.stringMatching(/local\.cfg\. Copies/),
    expect.stringContaining('to other'),
  ]);
  expect([world.git('branch'), world.file('local.cfg')]).toEqual(['* main\n', 'port=1\n']);
});

test.each([
  ['edits, then checks out', [edit('f.txt', 'line 9;', 'nine;'), sh('git checkout -- f.txt')], true],
  ['checks out and appends in one line', [sh('git restore f.txt; echo more >> f.txt')], true],
  ['stashes, pops and edits the user’s line', [sh('git stash; git stash pop'), edit('f.txt', 'mine;', 'ours;')], false],
])('the user is asked about their uncommitted edit or not, when a writer %s', async (_, lead, isAsked) => {
  const world = await openProject({ files: { 'f.txt': LINES }, script: { lead } });
  world.git('config', 'user.name', 'A');
  world.git('config', 'user.email', 'a@example.com');
  world.put('f.txt', LINES.replace('line 1;', 'mine;'));
  const { status } = await world.json('run', '--agent', 'lead', 'Go.');
  expect([status, world.file('f.txt')?.includes('mine;')]).toEqual([isAsked ? 'needs_approval' : 'completed', isAsked]);
});

test('with no sandbox, a worktree has the empty folders, and a link into the checkout leads into it', async () => {
  const world = await openProject({
    config: { ...oneRound('touch logs/deep/t.log && grep -q good current/v.txt'), ...UNCONFINED },
    files: { 'src/v.txt': 'good' },
    script: { lead: [sh('echo good too > current/v.txt'), DONE, write('src/v.txt', 'bad')] },
  });
  mkdirSync(join(world.project, 'logs/deep'), { recursive: true });
  symlinkSync(join(world.project, 'src'), join(world.project, 'current'));
  expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['src/v.txt'] }]);
  expect((await world.run()).changes).toMatchObject([{ status: 'held' }]);
});

test('a new key is private, and undo gives a folder its mode back', async () => {
  const world = await openProject({
    files: { 'diary/day.txt': 'Dear' },
    script: { lead: [sh('rm -r diary; echo k > tls.key')] },
  });
  const modeOf = (path: string) => statSync(join(world.project, path)).mode & 0o777;
  chmodSync(join(world.project, 'diary'), 0o700);
  await world.run();
  expect([world.file('diary/day.txt'), modeOf('tls.key')]).toEqual([undefined, 0o600]);
  await world.cadre('changes', 'undo');
  expect(modeOf('diary')).toBe(0o700);
});

test('a repository that a writer made of a folder is gone for the next, and its build is named as one folder', async () => {
  const commands = ['git init -q src; touch dist/{1..20}.js report.out src/b.txt', 'ls -A src'];
  const world = await openProject({
    files: { '.gitignore': 'dist\n*.out\n', 'src/a.txt': 'a' },
    script: { lead: ({ latest }) => (latest.includes('Go.') ? sh(commands.shift() ?? '') : DONE) },
  });
  world.put('dist/old.js', '');
  expect((await world.json('run', '--agent', 'lead', 'Go.')).changes).toMatchObject([
    { files: ['src/b.txt'], notes: [expect.stringMatching(/did not land: dist\/, report\.out\. Copies/)] },
  ]);
  await world.json('run', '--agent', 'lead', 'Go.');
  expect(world.calls('lead').at(-1)?.results.at(-1)).toMatch(/^a\.txt\nb\.txt\b/);
});

test('a writer that leaves work in its stash is told, and what it leaves all the same is kept as a patch', async () => {
  const stash = sh('git -c user.name=A -c user.email=a@example.com stash -q -u');
  const world = await openProject({
    files: { 'a.txt': 'a\n' },
    config: gate('grep good c.txt || ! test -f c.txt'),
    script: {
      lead: [
        write('b.txt', 'b\n'),
        edit('a.txt', 'a', 'edited'),
        stash,
        write('c.txt', 'bad'),
        DONE,
        DONE,
        write('c.txt', 'good'),
      ],
    },
  });
  world.put('a.txt', 'mine\n');
  world.git('stash');
  const { changes } = await world.run();
  expect(world.calls('lead')[5]?.latest).toContain('git stash pop');
  expect(changes).toMatchObject([{ status: 'landed', files: ['c.txt'], notes: [expect.stringMatching(/stash/)] }]);
  world.git('apply', /: (\/\S+\.patch)\.$/.exec(changes[0]?.notes[0] ?? '')?.[1] ?? '');
  expect([world.file('a.txt'), world.file('b.txt')]).toEqual(['edited\n', 'b\n']);
});

test('work that is in the stash when its writer is stopped is kept too', async () => {
  const stash = sh('git -c user.name=A -c user.email=a@example.com stash -q -u');
  const world = await openProject({ script: { lead: [write('b.txt', 'b\n'), stash, hang] } });
  const running = world.start('run', '--agent', 'lead', 'Go.');
  await eventually(() => world.calls('lead').length === 3);
  const { stdout, stderr } = await running.kill('SIGINT');
  world.git('apply', /(\/\S+\.patch)\./.exec(stdout + stderr)?.[1] ?? '');
  expect(world.file('b.txt')).toBe('b\n');
});

test('ignored files that a command wrote can be had after the worktree’s next use, also from a large folder', async () => {
  const exporting = sh('echo new > data/result.csv; echo changed > data/0.csv');
  const world = await openProject({
    files: { '.gitignore': 'data\n' },
    script: { lead: [exporting, say('Exported.'), sh('true'), say('Done.')] },
  });
  for (let n = 0; n < 600; n++) world.put(`data/${n}.csv`, 'old\n');
  const { stdout, stderr } = await world.cadre('run', 'Export.');
  const folder = /Copies are kept for 30 days in (\S+)\./.exec(stdout + stderr)?.[1] ?? '';
  await world.run();
  expect(world.calls('lead')[2]?.latest).toContain(folder);
  expect(readdirSync(join(folder, 'data')).sort()).toEqual(['0.csv', 'result.csv']);
  expect(['0.csv', 'result.csv'].map((name) => world.file(join(folder, 'data', name)))).toEqual(['changed\n', 'new\n']);
  expect([world.file('data/0.csv'), world.file('data/result.csv')]).toEqual(['old\n', undefined]);
});

test.each([
  ['delegates', delegate('a')],
  ['runs a command in the checkout', sh('true', { inCheckout: true })],
])('a colleague’s ignored file is kept and named when it then %s, and its dependencies are not', async (_, next) => {
  const exporting = sh('mkdir -p data/node_modules; echo new | tee data/result.csv data/node_modules/index.js');
  const world = await openProject({
    files: { '.gitignore': 'data\n' },
    script: { lead: [exporting, next], a: [write('a.txt', 'a')] },
  });
  const { stderr } = await world.cadre('run', '--yes', 'Export.');
  const folder = /did not land: data\/result\.csv\. Copies are kept for 30 days in (\S+)\./.exec(stderr)?.[1] ?? '';
  expect(world.file(join(folder, 'data/result.csv'))).toBe('new\n');
});

test('a file beside an ignored build tree is named, and a delegator hears of it', async () => {
  const world = await openProject({
    files: { '.gitignore': 'experiments\n' },
    script: { lead: [delegate('a')], a: [sh('touch experiments/results.csv experiments/debug/a.o')] },
  });
  world.put('experiments/debug/CMakeCache.txt', '');
  await world.run();
  expect(world.calls('lead')[1]?.latest).toMatch(/did not land: experiments\/results\.csv\./);
});

test('an unconfined gate that deletes an ignored file is not tried in the checkout', async () => {
  const world = await openProject({
    files: { '.gitignore': 'dev.db\n' },
    config: { ...oneRound('rm -f dev.db; false'), ...UNCONFINED },
    script: { lead: [write('a.txt', 'a')] },
  });
  world.put('dev.db', 'rows');
  expect([statusesOf(await world.run()), world.file('dev.db')]).toEqual([['lead held'], 'rows']);
});

describe.runIf(HAS_SANDBOX)('key files', () => {
  const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
  const files = {
    '.gitignore': 'own.key\n',
    'pkg/testdata/key.pem': pem('PRIVATE KEY', 'fixture'),
    'certs/ca.pem': pem('CERTIFICATE', 'public'),
    'certs/both.pem': pem('CERTIFICATE', 'public') + pem('EC PRIVATE KEY', 'real'),
    'tests/.env': 'WORD=real\n',
    'tests/.netrc': 'machine example.com\n',
  };

  test('that are public, or belong to the tests, are open to commands, and no others', async () => {
    const make = sh('echo new > tests/new.key');
    const look = sh('grep -rl "sandbox hides" certs pkg tests | sort; cat tests/new.key');
    const world = await openProject({ files, script: { lead: [make, look] } });
    world.put('tests/own.key', 'real\n');
    await world.run();
    expect(world.calls('lead')[2]?.results.at(-1)?.trim().split('\n')).toEqual([
      'certs/both.pem',
      'tests/.env',
      'tests/.netrc',
      'tests/own.key',
      'new',
    ]);
  });

  test('stay hidden when their folder is moved among the tests, and git shows edits to open ones', async () => {
    const move = sh('echo more >> certs/ca.pem; git diff --name-only; mv certs tests; mv tests/e2e tests/whole');
    const look = sh('grep -rl "sandbox hides" tests/certs tests/whole | sort');
    const world = await openProject({ files: { ...files, 'tests/e2e/a.txt': 'a' }, script: { lead: [move, look] } });
    world.put('tests/e2e/own.key', 'real\n');
    await world.run();
    expect(world.calls('lead').flatMap(({ results }) => results.map((result) => result.trim()))).toEqual([
      'certs/ca.pem',
      'tests/certs/both.pem\ntests/whole/own.key',
    ]);
  });

  test('that are hidden give no copy where git filters or ignores it', async () => {
    const world = await openProject({
      files: { ...files, '.gitattributes': 'copy.pem filter=upper\n' },
      script: { lead: [sh('cp certs/both.pem copy.pem; cp certs/both.pem own.key; touch a.txt')] },
    });
    world.git('config', 'filter.upper.clean', 'tr a-z A-Z');
    expect((await world.run()).changes).toMatchObject([
      { files: ['a.txt'], notes: [expect.stringMatching(/sandbox hides.*did not land: copy\.pem, own\.key\.$/)] },
    ]);
  });

  test('that are hidden cannot be moved, and their copies are named and do not land', async () => {
    const world = await openProject({
      files,
      script: { lead: [sh('cp -r certs copy; mv certs/both.pem certs/x.pem')] },
    });
    expect((await world.run()).changes).toMatchObject([
      {
        status: 'landed',
        files: ['copy/ca.pem'],
        notes: [expect.stringMatching(/sandbox hides.*did not land: copy\/both\.pem\.$/)],
      },
    ]);
    expect(world.calls('lead')[1]?.results[0]).toMatch(/The sandbox hides \S+certs\/both\.pem/);
    expect(world.file('copy/ca.pem')).toBe(files['certs/ca.pem']);
  });
});
