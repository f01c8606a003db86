import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { put, read } from '../scratch.test-support.ts';
import { groundworkFor } from './groundwork.ts';

const PYPROJECT = `[project.optional-dependencies]
gpu = ["torch"]
[dependency-groups]
docs = ["sphinx", "pytest"]
tests = ["pytest", "Time.Machine", "colorama; os_name == 'nt'"]
`;

/** For a project with a uv.lock, whose venv was filled by `installer`. */
async function linesFor(installer: string) {
  const root = mkdtempSync(join(tmpdir(), 'cadre-groundwork-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  put(root, { 'pyproject.toml': PYPROJECT, 'uv.lock': 'version = 1', '.venv/pyvenv.cfg': '' });
  for (const name of ['pytest-8.3', 'time_machine-2.1'])
    put(root, { [`.venv/lib/python3.12/site-packages/${name}.dist-info/INSTALLER`]: `${installer}\n` });
  const { installs } = await groundworkFor({
    root,
    manifests: ['pyproject.toml', 'uv.lock'],
    after: (path) => read(root, path),
    isInCheckout: (path) => existsSync(join(root, path)),
    env: {},
  });
  return installs.map(({ command }) => command);
}

test('a venv that pip has filled is copied, even beside a uv.lock', async () => {
  expect(await linesFor('pip')).toEqual([expect.stringMatching(/-m venv .*pytest==8\.3.*time_machine==2\.1/)]);
});

test('uv installs only the extras and groups that the user has', async () => {
  expect(await linesFor('uv')).toEqual(['uv sync --inexact --group=tests']);
});
