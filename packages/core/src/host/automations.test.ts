import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tick } from './automations.ts';
import { openServices } from './open-services.ts';

const packageRoot = fileURLToPath(new URL('../../../..', import.meta.url));

/** A home with one automation. Nothing runs its requests, so each lasts until `finish`. */
async function openClock(fields: object) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-clock-')));
  const project = join(root, 'shop');
  const env = { PATH: process.env.PATH, HOME: root, CADRE_HOME: join(root, 'home') };
  const git = (line: string) => execFileSync('git', line.split(' '), { cwd: project, env, encoding: 'utf8' });
  mkdirSync(project);
  writeFileSync(join(root, '.gitconfig'), '[user]\nname = Tester\nemail = tester@example.com\n');
  for (const line of ['init --quiet --initial-branch=main', 'commit --allow-empty --message=Begin']) git(line);
  const opened = [];
  const start = async () => {
    opened.unshift(await openServices({ env, packageRoot, warn: expect.unreachable, logError: expect.unreachable }));
    return opened[0];
  };
  onTestFinished(async () => {
    for (const services of opened) await services.close();
    rmSync(root, { recursive: true, force: true });
  });
  const services = await start();
  services.settingsFiles.automations().add('job', { project, message: 'Go.', timezone: 'UTC', ...fields });

  /** The slots that start at this time. */
  const at = async (time: string, by = opened[0]) =>
    (await tick(by, Date.parse(`${time}Z`))).map(({ occasion, problem }) => problem ?? occasion.slice(5, 21));
  const finish = () =>
    opened[0].store.write(async (tx) => {
      await tx.inbox.remove({});
      await tx.requests.updateAll({}, { settled: true });
    });
  return {
    ...{ project, services, start, at, finish },
    branches: () => git('branch --list --format=%(refname:short) cadre/*').split('\n').filter(Boolean),
    edit(edit: object) {
      opened[0].settingsFiles.automations().edit('job', edit);
      opened[0].checkedSettingsAt();
    },
    /** Ticks every ten minutes, and ends each run at once. */
    async live(from: string, hours: number) {
      const slots = [];
      for (let step = 0; step <= hours * 6; step++) {
        const started = await at(new Date(Date.parse(`${from}Z`) + step * 600_000).toISOString().slice(0, 16));
        if (slots.push(...started) && started.length > 0) await finish();
      }
      return slots;
    },
  };
}

test('a daily run happens once on the days when the clocks change, and an hourly one keeps going', async () => {
  const clock = await openClock({ schedule: '30 2,14 * * *', timezone: 'Europe/Berlin' });
  expect(await clock.live('2031-03-29T22:00', 15)).toEqual(['2031-03-30T01:00', '2031-03-30T12:30']);

  clock.edit({ schedule: '30 1,2 * * *' });
  expect(await clock.live('2031-10-25T22:00', 6)).toEqual(['2031-10-25T23:30', '2031-10-26T00:30']);

  // Down at the first 02:30, and back before the second.
  clock.edit({ schedule: '30 2 * * *' });
  await clock.at('2032-10-30T22:00');
  expect(await clock.live('2032-10-31T01:10', 3)).toEqual(['2032-10-31T00:30']);

  clock.edit({ schedule: '0 * * * *' });
  expect(await clock.live('2033-10-29T23:50', 3)).toEqual(['2033-10-30T00:00', '2033-10-30T01:00', '2033-10-30T02:00']);
  expect(clock.branches()).toHaveLength(8);
});

test('a slot runs once across a crash, two servers, days of rest, a long run, a pause and a missing project', async () => {
  const clock = await openClock({ schedule: '0 3 * * *' });
  const { at, finish, edit } = clock;
  expect([await at('2031-01-01T03:01'), await at('2031-01-02T02:59')]).toEqual([[], []]);

  // It dies with the branch made and nothing stored.
  const dying = vi.spyOn(clock.services.store, 'write').mockImplementation(() => new Promise(() => {}));
  void at('2031-01-02T03:00');
  await vi.waitFor(() => expect(dying).toHaveBeenCalled(), 20_000);
  const servers = [await clock.start(), await clock.start()];
  const started = await Promise.all(servers.map((server) => at('2031-01-02T03:00', server)));
  expect([started.flat(), clock.branches()]).toEqual([['2031-01-02T03:00'], ['cadre/job-20310102-030000']]);
  await finish();
  await clock.start();
  const setBack = [await at('2031-01-02T03:00'), await at('2031-01-01T12:00'), await at('2031-01-02T03:05')];
  expect(setBack.flat()).toEqual([]);

  expect(await at('2031-01-09T12:00')).toEqual(['2031-01-03T03:00']);
  expect([await at('2031-01-10T03:00'), await at('2031-01-11T03:00')]).toEqual([[], []]);
  await finish();
  expect(await clock.live('2031-01-11T04:00', 1)).toEqual(['2031-01-10T03:00']);

  edit({ enabled: false });
  expect(await at('2031-01-12T03:00')).toEqual([]);
  edit({ enabled: true });
  expect(await clock.live('2031-01-13T02:50', 1)).toEqual(['2031-01-13T03:00']);
  expect(clock.branches()).toHaveLength(4);

  rmSync(clock.project, { recursive: true });
  expect(await clock.live('2031-01-14T03:00', 1)).toEqual([
    expect.stringMatching(/config\.yaml:3: automations\.job\.project names \S+shop, which is not a folder/),
  ]);
});
