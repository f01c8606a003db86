import { expect, test } from 'vitest';
import { changesOf, DONE, LINES, meanwhile, openProject } from '../support/landing.ts';
import { eventually, hang, type Script, sh } from '../support/script.ts';

/** The colleague and the user both change a binary file. `then` are its replies to the conflict. */
async function clash(...then) {
  const script: Script = {
    lead: [sh("printf '\\0agent' > logo.bin"), meanwhile(() => world.put('logo.bin', '\0user')), ...then],
  };
  const world = await openProject({ files: { 'logo.bin': '\0base' }, script });
  return { world, script };
}

test('a binary conflict that its writer passes over is held with its version, and a retry can land that', async () => {
  const { world, script } = await clash();
  const { status, changes } = await world.run();
  expect([status, changes]).toMatchObject(['partial', [{ status: 'held', reason: 'It has conflicts in logo.bin.' }]]);
  expect(world.calls('lead')[2]?.latest).toMatch(/beside them: logo\.bin~conflict\. Each holds your version/);
  expect(world.git('show', `${changes[0]?.ref}:logo.bin~conflict`)).toBe('\0agent');
  const refused = await world.cadre('changes', 'land');
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/conflicts in logo\.bin\. Retry/)]);
  expect(world.file('logo.bin')).toBe('\0user');

  script.lead = ({ latest }) => (/try again/.test(latest) ? sh('mv logo.bin~conflict logo.bin') : DONE);
  await world.json('changes', 'retry');
  expect([world.file('logo.bin'), world.git('status', '--porcelain')]).toEqual(['\0agent', ' M logo.bin\n']);
});

test.each(['SIGINT', 'SIGKILL'])('%s during a binary conflict loses neither side', async (signal) => {
  const { world, script } = await clash(hang);
  const run = world.start('run', 'Go.');
  await eventually(() => world.calls('lead')[2]);
  await run.kill(signal);
  script.lead = () => DONE;
  if (signal === 'SIGKILL') await world.cadre('resume');
  const [held] = await changesOf(world);
  expect([held?.status, world.git('show', `${held?.ref}:logo.bin~conflict`)]).toEqual(['held', '\0agent']);
  expect(world.file('logo.bin')).toBe('\0user');
});

test('a writer can give way in a binary conflict, and its version stays pinned', async () => {
  const { world } = await clash(sh('rm logo.bin~conflict'));
  const { status, changes } = await world.run();
  expect([status, changes]).toMatchObject(['completed', [{ status: 'discarded' }]]);
  expect(world.git('show', `refs/cadre/landed/${changes[0]?.id}:logo.bin~conflict`)).toBe('\0agent');
  expect([world.file('logo.bin'), world.git('status', '--porcelain')]).toEqual(['\0user', ' M logo.bin\n']);
});

test('work that replaces the other side of a conflict says that its writer chose', async () => {
  const { world } = await clash(sh('mv logo.bin~conflict logo.bin'));
  expect((await world.run()).changes).toMatchObject([
    { status: 'landed', notes: [expect.stringMatching(/left it to the writer what stays: logo\.bin\.$/)] },
  ]);
});

test('the writer’s version is kept of a binary file that the user has moved and changed', async () => {
  const logo = `\0${LINES.repeat(20)}`;
  const move = meanwhile(() => {
    world.git('mv', 'logo.bin', 'brand.bin');
    world.put('brand.bin', `${logo}user`);
  });
  const world = await openProject({
    files: { 'logo.bin': logo },
    script: { lead: [sh('printf agent >> logo.bin'), move] },
  });
  const { changes } = await world.run();
  expect(world.git('show', `${changes[0]?.ref}:brand.bin~conflict`)).toBe(`${logo}agent`);
});

test('a conflict goes along with its folder, and can be settled there', async () => {
  const { world, script } = await clash(sh('mkdir img; mv logo* img'));
  expect((await world.run()).changes).toMatchObject([{ status: 'held', reason: 'It has conflicts in img/logo.bin.' }]);
  const refused = await world.cadre('changes', 'branch', '--name', 'kept');
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('Retry it')]);
  script.lead = ({ latest }) => (/try again/.test(latest) ? sh('cp img/logo.bin~conflict img/logo.bin') : DONE);
  await world.json('changes', 'retry');
  expect([world.file('img/logo.bin'), world.git('status', '--porcelain', '-uall')]).toEqual([
    '\0agent',
    ' D logo.bin\n?? img/logo.bin\n',
  ]);
});

test('a writer that applies a patch with a conflict in it gets that conflict', async () => {
  const script = { lead: [sh('echo theirs > logo.bin~conflict; echo b > b.txt'), DONE, sh('rm logo.bin~conflict')] };
  const world = await openProject({ files: { 'logo.bin': '\0base' }, script });
  expect((await world.run()).changes).toMatchObject([{ status: 'landed', files: ['b.txt'] }]);
  expect(world.calls('lead')[2]?.latest).toMatch(/conflicts in logo\.bin\./);
});
