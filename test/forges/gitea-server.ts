import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import type { User } from '../support/forges/forge.ts';
import { eventually } from '../support/script.ts';

const PASSWORD = 'a-test-password';

export type GiteaServer = Awaited<ReturnType<typeof startGitea>>;

const settingsFor = (port: number) => `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** The real Gitea, from PATH, on loopback and in a folder of its own. */
export async function startGitea() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'cadre-gitea-')), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: folder, USER: userInfo().username, GITEA_WORK_DIR: folder };
  mkdirSync(join(folder, 'custom/conf'), { recursive: true });
  writeFileSync(join(folder, 'custom/conf/app.ini'), settingsFor(port));
  const gitea = (line: string) => execFileSync('gitea', line.split(' '), { env, cwd: folder, stdio: 'pipe' });
  gitea('migrate');
  for (const name of ['sam', 'kim', 'stranger'])
    gitea(
      `admin user create --username ${name} --password ${PASSWORD} --email ${name}@example.com --must-change-password=false`,
    );
  const child = spawn('gitea', ['web'], { env, cwd: folder, stdio: 'ignore' });
  const exited = once(child, 'exit');
  await eventually(() =>
    fetch(`${url}/api/v1/version`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  async function send(authorization: string, route: string, body?: object) {
    const [method, path] = route.split(' ');
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${route} with ${response.status}: ${text}`);
    return text && JSON.parse(text);
  }

  async function makeToken(user: User, ...scopes: string[]): Promise<string> {
    const name = scopes.join(' ');
    return (await send(`Basic ${btoa(`${user}:${PASSWORD}`)}`, `POST /users/${user}/tokens`, { name, scopes })).sha1;
  }

  const tokens = {
    sam: await makeToken('sam', 'all'),
    kim: await makeToken('kim', 'all'),
    stranger: await makeToken('stranger', 'all'),
    /** Sam's, with no more than Cadre tells its users to give. */
    least: await makeToken('sam', 'write:repository', 'write:issue', 'read:user', 'read:organization'),
    weak: await makeToken('sam', 'read:repository', 'read:issue'),
  };

  return {
    url,
    tokens,
    makeToken,
    as: (user: User, route: string, body?: object) => send(`token ${tokens[user]}`, route, body),
    /** For what only the web pages can do. */
    async submitForm(user: User, path: string, fields: Record<string, string>) {
      const cookies = new Map<string, string>();
      const visit = async (page: string, form?: Record<string, string>) => {
        const body = form && new URLSearchParams({ ...form, _csrf: cookies.get('_csrf') ?? '' });
        const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
        const response = await fetch(url + page, { method: form ? 'POST' : 'GET', headers, body, redirect: 'manual' });
        for (const [name, value] of response.headers.getSetCookie().map((line) => line.split(/[=;]/)))
          cookies.set(name, value);
        if (response.status >= 400) throw new Error(`Gitea answered ${page} with ${response.status}.`);
      };
      await visit('/user/login', { user_name: user, password: PASSWORD });
      await visit('/');
      await visit(path, fields);
    },
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
