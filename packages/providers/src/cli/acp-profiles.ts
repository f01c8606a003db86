import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Provider } from '../provider.ts';
import { DEFAULT_MODEL, type Launch, MAX_RESULT_SIZE, NO_TIMEOUT_MS, SERVER_NAME } from './driver.ts';
import type { Command } from './process.ts';

/** How to make one ACP agent a plain model with Cadre's tools. */
interface AcpProfile {
  command(launch: Launch): Command;
  /** More fields for `session/new`. */
  sessionMeta?(launch: Launch): Record<string, unknown>;
  /** More fields for `session/prompt`. */
  promptMeta?: Record<string, unknown>;
  /** Keeps it from acting on the text of a prompt. */
  escape?(text: string): string;
  /** Its own tools and system prompt are replaced. Otherwise the instructions open the first prompt. */
  tamed: boolean;
  /** Its command names the bridge, so `session/new` does not. */
  configuresBridge?: boolean;
  /** It sends the calls of one reply together. */
  parallelCalls: boolean;
  /** The most characters of a result that it shows its model, where that cannot be raised. */
  maxResultSize?: number;
  /** Other names for the tools that it would hide, taking them for its own. */
  aliases?: ReadonlyMap<string, string>;
}

const opencode: AcpProfile = {
  tamed: true,
  parallelCalls: true,
  configuresBridge: true,
  command({ process, system, bridge }) {
    const permission = { '*': 'deny', [`${SERVER_NAME}_*`]: 'allow' };
    const file = (name: string): string => `{file:${join(process.folder, name)}}`;
    const agent = { mode: 'primary', prompt: file('system.md'), permission };
    // With OAuth, which ACP cannot turn off, each request takes a lock that all of the user's opencodes share. One that
    // is ended while it holds the lock costs the others a minute, and their tools.
    const server = { type: 'remote', url: bridge?.url, headers: { Authorization: file('secret') }, oauth: false };
    const config = {
      mcp: bridge && { [SERVER_NAME]: server },
      default_agent: SERVER_NAME,
      agent: { [SERVER_NAME]: agent, title: { disable: true } },
      share: 'disabled',
      snapshot: false,
      tool_output: { max_bytes: MAX_RESULT_SIZE, max_lines: MAX_RESULT_SIZE },
    };
    const off = ['AUTOUPDATE', 'PROJECT_CONFIG', 'CLAUDE_CODE'].map((name) => [`OPENCODE_DISABLE_${name}`, '1']);
    return {
      args: ['acp'],
      env: { ...Object.fromEntries(off), OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
      files: { 'system.md': system, secret: bridge?.authorization ?? '' },
      ownVariables: /^OPENCODE_/,
    };
  },
};

/**
 * Grok reads the file that `@path` names, wherever it is, and has no switch for that. An invisible joiner stops it.
 * Paths that lead nowhere are left alone, since `@/components` is common in code that a model will copy.
 */
function defuseMentions(text: string): string {
  return text.replace(/@(?=\s*(\S{1,4096}))/g, (at, path: string) => {
    const top = /^\/+[\w.-]*/.exec(path)?.[0];
    return /^~|\.\./.test(path) || (top && existsSync(top)) ? '@\u2060' : at;
  });
}

const grok: AcpProfile = {
  promptMeta: { verbatim: true },
  escape: defuseMentions,
  tamed: true,
  parallelCalls: true,
  command({ provider, model }) {
    const imported = ['AGENTS', 'HOOKS', 'MCPS', 'RULES', 'SKILLS'].flatMap((kind) => [
      `CLAUDE_${kind}`,
      `CURSOR_${kind}`,
    ]);
    const off = [
      'SUBAGENTS',
      'MEMORY',
      'WORKFLOWS',
      'TURN_SUMMARY',
      'SESSION_RECAP',
      'TITLE_REFRESH',
      ...imported.map((name) => `${name}_ENABLED`),
    ];
    return {
      // Choosing the model later, within the session, would bring back Grok's own system prompt.
      args: ['agent', '--no-leader', ...(model === DEFAULT_MODEL ? [] : [`--model=${model}`]), 'stdio'],
      env: {
        ...Object.fromEntries(off.map((name) => [`GROK_${name}`, '0'])),
        GROK_DISABLE_AUTOUPDATER: '1',
        GROK_MAX_MCP_OUTPUT_BYTES: String(MAX_RESULT_SIZE),
        XAI_API_KEY: provider.apiKey,
      },
      ownVariables: /^(GROK|XAI)_/,
    };
  },
  // Grok hides MCP tools behind a search, which the list in the prompt saves it.
  sessionMeta({ system, tools }) {
    const listed = tools.map(({ name, ...rest }) => JSON.stringify({ tool_name: `${SERVER_NAME}__${name}`, ...rest }));
    const guide = tools.length ? ['', 'Call these through use_tool, with no need for search_tool:', ...listed] : [];
    return {
      systemPromptOverride: [system, ...guide].join('\n'),
      agentProfile: { name: SERVER_NAME, description: 'Works through Cadre', tools: ['search_tool', 'use_tool'] },
    };
  },
};

const kimi: AcpProfile = {
  maxResultSize: 50_000,
  tamed: true,
  parallelCalls: false,
  command({ system }) {
    const agent = {
      name: 'agent',
      override: true,
      description: 'Works through Cadre',
      tools: [`mcp__${SERVER_NAME}__*`],
    };
    return {
      args: ['acp'],
      env: { KIMI_CODE_NO_AUTO_UPDATE: '1', KIMI_MCP_TOOL_TIMEOUT_MS: String(NO_TIMEOUT_MS) },
      files: { 'work/.kimi-code/agents/agent.md': `---\n${JSON.stringify(agent)}\n---\n${system || 'Be helpful.'}` },
      ownVariables: /^(KIMI|MOONSHOT)_/,
    };
  },
};

const gemini: AcpProfile = {
  aliases: new Map([['ask_user', 'ask_the_user']]),
  tamed: true,
  parallelCalls: false,
  command({ provider, process, system, tools }) {
    const settings = {
      tools: {
        core: tools.map(({ name }) => `mcp_${SERVER_NAME}_${name}`),
        truncateToolOutputThreshold: MAX_RESULT_SIZE,
      },
      experimental: { enableAgents: false },
      skills: { enabled: false },
      hooksConfig: { enabled: false },
    };
    return {
      args: ['--acp', '--extensions=none', `--allowed-mcp-server-names=${SERVER_NAME}`],
      env: {
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_SYSTEM_MD: join(process.folder, 'system.md'),
        GEMINI_API_KEY: provider.apiKey,
      },
      files: { 'system.md': system, 'work/.gemini/settings.json': JSON.stringify(settings) },
      ownVariables: /^(GEMINI|GOOGLE)_/,
    };
  },
};

const unknown: AcpProfile = { tamed: false, parallelCalls: false, command: () => ({ args: [] }) };

const PROFILES: Record<string, AcpProfile> = { opencode, grok, 'kimi-code': kimi, 'gemini-cli': gemini };

export const acpProfile = ({ preset }: Provider): AcpProfile => PROFILES[preset?.id ?? ''] ?? unknown;
