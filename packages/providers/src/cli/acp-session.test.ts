import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as acp from '@agentclientprotocol/sdk';
import { expect, it, onTestFinished } from 'vitest';
import { resolveProvider } from '../provider.ts';
import { AcpSession } from './acp-session.ts';
import { CliProcess } from './process.ts';

const AGENT = fileURLToPath(new URL('../testing/acp-agent.mjs', import.meta.url));

it.each([
  ['waits too long', /could not reach Cadre's tools/],
  ['ends', /ended with SIGTERM/],
])('fails a known agent that %s before it has fetched its tools', async (how, why) => {
  const config = {
    type: 'acp',
    preset: 'opencode',
    command: process.execPath,
    args: [AGENT],
    maxConcurrent: 1,
  } as const;
  const provider = resolveProvider('cli', config, {});
  const state = mkdtempSync(join(tmpdir(), 'cadre-acp-'));
  const cli = new CliProcess(provider, { PATH: process.env.PATH }, state);
  onTestFinished(() => cli.stop().then(() => rmSync(state, { recursive: true, force: true })));
  const timeout = new AbortController();
  const bridge = {
    url: '',
    authorization: '',
    get listed() {
      if (how === 'ends') void cli.stop();
      else timeout.abort();
      return new Promise<void>(() => {});
    },
    close() {},
  };
  const launch = { provider, process: cli, model: 'default', effort: null, system: '', tools: [], bridge };

  await expect(new AcpSession(launch, acp.client({ name: 'test' })).open(timeout.signal)).rejects.toThrow(why);
});
