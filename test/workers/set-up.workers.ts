import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { link, openPage, see, send } from '../browser/browser.ts';
import { inspect } from '../browser/inspect.ts';
import { changesOf, gate } from '../support/landing.ts';
import { CADRE_BIN } from '../support/process.ts';
import { having, like, resultsOf } from '../support/results.ts';
import { sh, write } from '../support/script.ts';
import { openWorld, type World } from '../support/world.ts';
import { type Fleet, freePort, onWorkers, openFleet } from './fleet.ts';

const WORK = { config: gate('true'), script: { lead: [write('a.txt', 'a'), sh('echo $PLACE')] } };

async function doctorsWord(world: World) {
  const { checks } = await world.json<{ checks: { name: string; status: string; detail: string }[] }>('doctor');
  return checks
    .filter(({ name }) => name.startsWith('worker'))
    .map(({ name, status, detail }) => `${status} ${name}: ${detail}`);
}

/** Gives the command of a copy of Cadre that has another version. */
function installOther({ root }: Fleet) {
  const [from, to] = [dirname(dirname(CADRE_BIN)), join(root, 'other-cadre')];
  for (const name of ['bin', 'config', 'dist']) cpSync(join(from, name), join(to, name), { recursive: true });
  symlinkSync(join(from, 'node_modules'), join(to, 'node_modules'));
  writeFileSync(
    join(to, 'package.json'),
    JSON.stringify({ ...JSON.parse(readFileSync(join(from, 'package.json'), 'utf8')), version: '9.9.9' }),
  );
  return join(to, 'bin/cadre.cjs');
}

test('a queue that cannot be reached is named, and the work is held until it is back', async () => {
  const { world, fleet } = await onWorkers([], WORK);
  await fleet.killQueue();
  const unreachable = like(/queue at redis:\/\/127\.0\.0\.1:\d+ cannot be reached \(.*ECONNREFUSED/);
  const { changes } = await world.run();
  expect([resultsOf(world)[1], changes[0]?.status, changes[0]?.reason]).toEqual([unreachable, 'held', unreachable]);
  expect(await doctorsWord(world)).toEqual([unreachable]);
  await expect(fleet.startWorker('box')).rejects.toThrow(/exited with 1.*cannot be reached/);

  await fleet.startQueue();
  await fleet.startWorker('box');
  await world.cadre('changes', 'land', (await changesOf(world))[0]?.id ?? '');
  expect(world.file('a.txt')).toBe('a');
});

test('a worker of another version gets no work', async () => {
  const { world, fleet } = await onWorkers([], WORK);
  await fleet.startWorker('old', { bin: installOther(fleet) });
  const { changes } = await world.run();
  const mismatch = like(/worker old.*It runs Cadre 9\.9\.9, and this is/);
  expect([resultsOf(world)[1], changes[0]?.status, changes[0]?.reason]).toEqual([mismatch, 'held', mismatch]);
  await fleet.startWorker('new', { slots: 3 });
  expect(await doctorsWord(world)).toEqual([like(/^warning worker old/), 'ok worker new: It has 3 slots.']);
});

test('TLS and a password are used, and the password is never shown', async () => {
  const [{ root }, port] = [await openFleet(), await freePort()];
  const [key, certificate] = [join(root, 'key.pem'), join(root, 'certificate.pem')];
  const subject = ['-subj', '/CN=queue', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', certificate, ...subject],
    { stdio: 'pipe' },
  );
  const tls = [
    '--tls-port',
    String(port),
    '--tls-key-file',
    key,
    '--tls-cert-file',
    certificate,
    '--tls-auth-clients',
    'no',
  ];
  const fleet = await openFleet([...tls, '--requirepass', 'open/sesame-81723']);
  const [url, env] = [`rediss://:open%2Fsesame-81723@127.0.0.1:${port}`, { NODE_EXTRA_CA_CERTS: certificate }];
  await expect(fleet.startWorker('box', { url })).rejects.toThrow(/self.signed certificate/);
  await expect(fleet.startWorker('box', { url: url.replace('81723', '1'), env })).rejects.toThrow(
    /^(?!.*sesame).*WRONGPASS/s,
  );
  const worker = await fleet.startWorker('box', { url, env });
  const world = await openWorld({
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable in Cadre's config
    config: { workers: { url: '${QUEUE}' } },
    env: { ...env, QUEUE: url },
    script: { lead: [sh('echo $PLACE'), sh('env', { unsandboxed: true })] },
  });
  await world.run();
  const listed = await (await world.serve()).api('GET /workers');
  expect([resultsOf(world)[0], listed.queue]).toEqual(['box\n', `rediss://127.0.0.1:${port}`]);
  expect(JSON.stringify([resultsOf(world), listed, worker.printed()])).not.toContain('sesame');
});

test('a queue beyond loopback needs a password, on both sides', async () => {
  const world = await openWorld();
  const url = 'redis://queue.invalid:6379';
  expect(await world.cadre('worker', '--url', url)).toMatchObject({ code: 2, stderr: having('needs a password') });
  world.configure({ workers: { url } });
  expect((await world.cadre('run', 'Go.')).stderr).toMatch(/config\.yaml:\d+.*workers\.url needs a password/);
});

test('the web app says that work waits, and lists the workers as they come', async () => {
  const { world, fleet } = await onWorkers([], WORK);
  const [server, page] = await Promise.all([world.serve(), openPage()]);
  await page.goto(server.signInLink);
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
  await page.goto(`${server.url}/c/${id}`);
  await send(page, 'Go.');
  await inspect(page, 'waiting-for-workers', /No worker is running/);
  await link(page, 'Open workers').click();
  await see(page, 'None is running');
  await fleet.startWorker('build-1', { slots: 4 });
  await inspect(page, 'workers', /4 slots/);
  expect(await server.settled(id)).toMatchObject({ status: 'completed' });
  world.configure({});
  await inspect(page, 'no-workers', 'run on this machine');
});
