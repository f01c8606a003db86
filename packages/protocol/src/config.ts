import type { Effort, HookEvent, ModelTier, ProviderType } from './vocabulary.ts';

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelConfig {
  id: string;
  enabled: boolean;
  efforts?: Effort[];
  contextWindow?: number;
  maxOutputTokens?: number;
  price?: Price;
}

export interface ProviderConfig {
  type: ProviderType;
  /** A known server or CLI, whose address and quirks are then filled in. */
  preset?: string;
  apiKey?: string;
  baseUrl?: string;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** Of Bedrock or Vertex. */
  region?: string;
  /** The Google Cloud project, for Vertex. */
  project?: string;
  /** How to start a CLI provider. */
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  enabled: boolean;
  maxConcurrent: number;
  /** Discovered when left out. */
  models?: ModelConfig[];
  /** Discovers models beside the stated ones, which then only add to those or correct them. */
  discover?: boolean;
}

export const discoversModels = ({ models, discover }: ProviderConfig): boolean => !models || discover === true;

/** A gate or setup command. Without `args`, `command` is a shell line. */
export interface CommandConfig {
  name: string;
  command: string;
  args?: string[];
  timeoutMs: number;
  /** Globs, relative to the project: the command runs only when a changed file matches. */
  paths?: string[];
  retries: number;
  sandbox: boolean;
  /** A check that stays on the server when there are workers. */
  local?: boolean;
}

export interface HookConfig {
  event: HookEvent;
  matcher?: string;
  /** A permission rule that the tool call must match. */
  if?: string;
  command: string;
  args?: string[];
  timeoutMs: number;
  async: boolean;
  sandbox: boolean;
}

/** For a server that lets no client register itself. */
interface McpOAuthConfig {
  clientId?: string;
  clientSecret?: string;
  callbackPort?: number;
  /** With spaces between them. */
  scopes?: string;
}

export type McpServerConfig =
  | { type: 'stdio'; command: string; args: string[]; env: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string>; oauth?: McpOAuthConfig };

export interface McpOrigin {
  file: string;
  isInHomeConfig: boolean;
  /** With its variables not filled in. */
  written: McpServerConfig;
}

export interface ForgeConfig {
  type: 'github' | 'gitea';
  url: string;
  token?: string;
  pollSeconds: number;
}

export const AUTOMATION_TOPICS = ['failed-checks', 'pull-requests'] as const;

/** It has a schedule and a message, or a label. */
export interface AutomationConfig {
  /** An absolute path, though the folder may be missing. */
  project: string;
  schedule?: string;
  /** This machine's when left out. */
  timezone?: string;
  /** With a schedule: it runs only for what the forge has of this, once for each, and is told of it. */
  about?: (typeof AUTOMATION_TOPICS)[number];
  label?: string;
  agent?: string;
  message?: string;
  base?: string;
  pr: boolean;
  enabled: boolean;
}

export const NOTIFY_TYPES = ['ntfy', 'slack', 'discord', 'webhook'] as const;

export interface NotifyConfig {
  type: (typeof NOTIFY_TYPES)[number];
  url: string;
  token?: string;
}

export interface WorkersConfig {
  url: string;
  /** Globs, from the repository's root, of the secret and the ignored files that workers get too. */
  passFiles: string[];
  /** The most that one job sends, or takes back. */
  maxMb: number;
}

export interface BudgetConfig {
  requestUsd: number | null;
  dailyUsd: number | null;
  monthlyUsd: number | null;
  requestRuns: number | null;
  requestTokens: number | null;
}

/** Every layer merged, with defaults filled in and variables expanded. */
export interface Config {
  providers: Record<string, ProviderConfig>;
  routing: { defaultProvider?: string; tiers: Partial<Record<ModelTier, string>> };
  budget: BudgetConfig;
  agent: {
    verifyCommands: CommandConfig[];
    verifyCwd: string;
    verifyMaxRounds: number;
    landing: 'auto' | 'review';
    /** The agents that read green work before it lands. */
    reviewers: string[];
    maxParallel: number;
    worktrees: { setupCommands: CommandConfig[] };
  };
  memory: {
    capture: { enabled: boolean; minUserChars: number; maxPerConversation: number; maxInputChars: number };
    embedding?: string;
  };
  hooks: HookConfig[];
  mcpServers: Record<string, McpServerConfig>;
  mcpOrigins: Record<string, McpOrigin>;
  forges: Record<string, ForgeConfig>;
  automations: Record<string, AutomationConfig>;
  notify: NotifyConfig[];
  workers?: WorkersConfig;
  /** Where a phone reaches the web app, with no slash at its end. */
  publicUrl?: string;
  security: {
    sandbox: 'auto' | 'off';
    allow: string[];
    /** Rules in the syntax of `allow` for calls that are refused outright. */
    deny: string[];
    /** And for calls that are put to the user, though nothing else would ask. */
    ask: string[];
    allowHosts: string[];
    allowWrite: string[];
    /** Variables that look like credentials, and that agents' sandboxed commands get all the same. */
    passEnv: string[];
  };
  /** Whether what the user keeps in `~/.claude` and `~/.claude.json` is used. */
  claudeCode: { userFiles: boolean };
  teammateMode: 'auto' | 'tmux' | 'in-process';
}
