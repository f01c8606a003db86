import type { Effort } from '@cadre/protocol';
import type { RawAnswer, Tokens } from '../adapter.ts';
import type { Media, Part } from '../parts.ts';
import type { Provider } from '../provider.ts';
import type { ToolSpec } from '../types.ts';
import type { CliProcess } from './process.ts';

/** The name under which a CLI knows the bridge. */
export const SERVER_NAME = 'cadre';
/** The model of a CLI that offers no choice; with any CLI, whichever it would use by itself. */
export const DEFAULT_MODEL = 'default';

/** What a tool result can show through MCP. A CLI saves a PDF to a file that its model cannot read. */
export const BRIDGED_MEDIA: readonly Media[] = ['image'];

export interface Bridge {
  url: string;
  authorization: string;
  /** Resolves once the CLI has fetched the tools. */
  listed: Promise<void>;
  close(): void;
}

/** What a CLI is started for. */
export interface Launch {
  provider: Provider;
  model: string;
  effort: Effort | null;
  system: string;
  tools: ToolSpec[];
  /** Left out when there are no tools. */
  bridge?: Bridge;
  process: CliProcess;
}

/** What a driver reports of its CLI. */
export interface Listener {
  delta(channel: 'text' | 'reasoning', text: string): void;
  /** Any more text belongs to another reply of the model. */
  paragraph(): void;
  /** The CLI is alive, and what it is about to call may have changed. */
  stirred(): void;
  /** The CLI is asking its model again, so what it said since its last tool result is void. */
  retrying(reason: string, waitMs: number): void;
  /** One model call has used this much. A step with no such report is estimated. */
  used(tokens: Tokens, costUsd?: number): void;
  /** The CLI is about to use a tool of its own. */
  permit(title: string, detail: string): Promise<boolean>;
  ended(stop: RawAnswer['stop']): void;
  failed(error: unknown): void;
}

/** Speaks one CLI protocol. */
export interface Driver {
  /** What a prompt can show. */
  media: readonly Media[];
  /** The most characters that it lets through in one result. */
  maxResultSize?: number;
  /** Starts a turn, which lasts through any tool calls until `ended` or `failed`. */
  prompt(parts: Part[]): void;
  /** How long to wait for more calls of the same reply, now that `arrived` have reached the bridge. */
  graceMs(arrived: number): number;
}

/** For while the model is known to be writing more calls. */
export const WRITING_GRACE_MS = 120_000;
/** For calls that the model has made and that should be on their way. */
export const TRANSIT_GRACE_MS = 3000;
/** The longest that a timer can wait: to a CLI's tool timeout, for ever. */
export const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** Above anything that the executor returns, so that a CLI cuts no result. */
export const MAX_RESULT_SIZE = 500_000;
