import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import type { ProviderConfig } from '@cadre/protocol';
import type { ScriptedReply } from '@cadre/testkit';
import { openWorld, type WorldOptions } from '../support/world.ts';
import { startGeminiGateway } from './gemini-gateway.ts';

type Call = [name: string, args: unknown];

export interface Cli {
  name: string;
  /** The provider as it is before anyone has signed in. */
  provider: Partial<ProviderConfig>;
  /** Points the CLI at the scripted model, as a user would sign it in, and gives what the provider then needs. */
  signIn(url: string, home: string): Partial<ProviderConfig> | Promise<Partial<ProviderConfig>>;
  /** A model other than its default: its id here, and on the wire. */
  model: [id: string, sent: string];
  hasEffort: boolean;
  /** The tools that its model is offered, when Cadre offers only `read_file`. */
  offered: string[];
  /** How its model calls several of Cadre's tools at once. */
  calls(calls: Call[]): Call[];
}

const installed = (path: string) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const PLATFORM = `${process.platform}-${process.arch}`;
const KIMI_NODE = process.env.KIMI_NODE ?? process.execPath;

function put(path: string, content: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Grok ships compressed, and its launcher would unpack it into every scratch home. */
function grokBinary() {
  const path = installed(`@xai-official/grok-${PLATFORM}/bin/grok`);
  if (!existsSync(path)) writeFileSync(path, brotliDecompressSync(readFileSync(`${path}.br`)), { mode: 0o755 });
  return path;
}

const prefixed = (prefix: string) => (calls: Call[]) => calls.map(([name, args]): Call => [prefix + name, args]);
const together = (prefix: string) => (calls: Call[]) =>
  prefixed(prefix)(
    calls.length > 1 ? [['run_together', { calls: calls.map(([tool, args]) => ({ tool, args })) }]] : calls,
  );

export const claudeCode: Cli = {
  name: 'Claude Code',
  provider: { type: 'claude-code', command: installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`) },
  signIn: (url) => ({ baseUrl: `${url}/cli`, apiKey: 'dummy-key' }),
  model: ['opus', 'claude-opus'],
  hasEffort: true,
  offered: ['mcp__cadre__read_file'],
  calls: prefixed('mcp__cadre__'),
};

const opencode: Cli = {
  name: 'opencode',
  provider: {
    type: 'acp',
    command: installed(`opencode-${PLATFORM}/bin/opencode`),
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_DEFAULT_PLUGINS: '1' },
  },
  signIn(url, home) {
    const model = { reasoning: true, modalities: { input: ['text', 'image'], output: ['text'] } };
    const models = { usual: model, other: model };
    const mock = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/cli/v1`, apiKey: 'dummy-key' },
      models,
    };
    const config = {
      model: 'mock/usual',
      enabled_providers: ['mock'],
      provider: { mock },
      permission: { bash: 'allow' },
    };
    put(join(home, '.config/opencode/opencode.json'), JSON.stringify(config));
    return {};
  },
  model: ['mock/other', 'other'],
  hasEffort: true,
  offered: ['cadre_read_file'],
  calls: prefixed('cadre_'),
};

const grok: Cli = {
  name: 'Grok',
  provider: { type: 'acp', command: grokBinary() },
  signIn(url, home) {
    const model = (id: string) =>
      `[model.${id}]\nmodel="${id}"\nbase_url="${url}/xai/v1"\napi_key="dummy-key"\ncontext_window=900000\n`;
    put(join(home, '.grok/config.toml'), `[models]\ndefault="usual"\n${model('usual')}${model('other')}`);
    return { apiKey: 'dummy-key', env: { GROK_XAI_API_BASE_URL: `${url}/titles/v1`, GROK_TELEMETRY_ENABLED: '0' } };
  },
  model: ['other', 'other'],
  hasEffort: false,
  offered: ['search_tool', 'use_tool'],
  calls: (calls) =>
    calls.map(([name, args]) => [
      'use_tool',
      'tool_name' in (args as object) ? args : { tool_name: `cadre__${name}`, tool_input: args },
    ]),
};

const kimi: Cli = {
  name: 'Kimi',
  provider: {
    type: 'acp',
    preset: 'kimi-code',
    command: KIMI_NODE,
    args: [installed('@moonshot-ai/kimi-code/dist/main.mjs'), 'acp'],
    env: { KIMI_DISABLE_TELEMETRY: '1' },
  },
  signIn(url, home) {
    const model = (id: string) =>
      `[models.${id}]\nprovider="mock"\nmodel="${id}"\nmax_context_size=900000\ncapabilities=["image_in","tool_use"]\n`;
    const provider = `[providers.mock]\ntype="openai"\nbase_url="${url}/cli/v1"\napi_key="dummy-key"\n`;
    put(join(home, '.kimi-code/config.toml'), `default_model="usual"\n${provider}${model('usual')}${model('other')}`);
    return {};
  },
  model: ['other', 'other'],
  hasEffort: false,
  offered: ['mcp__cadre__read_file', 'mcp__cadre__run_together'],
  calls: together('mcp__cadre__'),
};

const gemini: Cli = {
  name: 'Gemini',
  provider: { type: 'acp', command: installed('.bin/gemini') },
  async signIn(url, home) {
    const settings = { security: { auth: { selectedType: 'gemini-api-key' } }, model: { name: 'gemini-2.5-flash' } };
    put(
      join(home, '.gemini/settings.json'),
      JSON.stringify({ ...settings, privacy: { usageStatisticsEnabled: false } }),
    );
    return { apiKey: 'dummy-key', env: { GOOGLE_GEMINI_BASE_URL: await startGeminiGateway(`${url}/cli/v1`) } };
  },
  model: ['gemini-2.5-pro', 'gemini-2.5-pro'],
  hasEffort: false,
  offered: ['mcp_cadre_read_file', 'mcp_cadre_run_together'],
  calls: together('mcp_cadre_'),
};

function kimiCanRun() {
  if (Number.parseInt(execFileSync(KIMI_NODE, ['-p', 'process.versions.node'], { encoding: 'utf8' }), 10) >= 24)
    return true;
  process.stderr.write('\n*** SKIPPED: Kimi needs Node 24. Set KIMI_NODE to one. ***\n\n');
  return false;
}

export const CLIS = [claudeCode, opencode, grok, gemini, ...(kimiCanRun() ? [kimi] : [])];

/** A reply as this CLI's model would write it. */
export const through = (cli: Cli, reply: ScriptedReply): ScriptedReply => ({
  ...reply,
  calls: cli.calls(reply.calls ?? []),
});

export async function openWorldOn(cli: Cli, { config = {}, ...options }: WorldOptions) {
  const world = await openWorld({ ...options, env: { DO_NOT_TRACK: '1' } });
  const provider = { ...cli.provider, ...(await cli.signIn(world.model.url, join(world.root, 'user'))) };
  world.configure({ ...config, providers: { cli: provider } });
  return world;
}

/** The ids of the processes that work in a folder. */
export function processesIn(folder: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}
