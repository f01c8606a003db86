import type { IncomingHttpHeaders } from 'node:http';

export type Wire = 'anthropic' | 'responses' | 'chat';

/** Any part of a request's JSON: the body, a message, a block, an item or a tool. Each wire uses some of these fields. */
export interface WireNode {
  type?: string;
  role?: string;
  id?: string;
  name?: string;
  text?: string;
  content?: string | WireNode[] | null;
  model?: string;
  system?: string | WireNode[];
  instructions?: string;
  messages?: WireNode[];
  input?: unknown;
  output?: string | WireNode[];
  tools?: WireNode[];
  tool_calls?: WireNode[];
  function?: WireNode;
  arguments?: unknown;
  parameters?: Record<string, unknown>;
  input_schema?: Record<string, unknown>;
  tool_choice?: WireNode;
  tool_use_id?: string;
  tool_call_id?: string;
  call_id?: string;
  is_error?: boolean;
  source?: { data?: string };
  image_url?: string | { url?: string };
  file?: WireNode;
  file_data?: string;
  signature?: string;
  encrypted_content?: string | null;
  reasoning_content?: string;
  reasoning_effort?: string;
  reasoning?: { effort?: string };
  output_config?: { effort?: string };
  thinking?: { block_binding?: { prefix_mismatch_behavior?: string } };
  stream_options?: { include_usage?: boolean };
  [field: string]: unknown;
}

export interface CallTurn {
  role: 'user' | 'assistant';
  text: string;
  calls: { id: string; name: string; args: unknown }[];
  results: { id: string; text: string }[];
  /** The base64 of its images and PDFs, those of its results included. */
  media: string[];
  /** Replayed reasoning: signatures, sealed content or plain text, by wire. */
  thinking: string[];
}

/** What the three wire formats have in common. */
export interface Prompt {
  system: string;
  tools: { name: string; schema: Record<string, unknown> | undefined }[];
  turns: CallTurn[];
  effort: string | undefined;
}

export interface TokenCounts {
  /** The whole prompt, cached tokens included. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** A request that the scripted model received. */
export interface ModelCall extends Prompt {
  wire: Wire;
  body: WireNode;
  /** What the real API would refuse it for. */
  faults: string[];
  model: string;
  toolNames: string[];
  /** `job:<name>` for a background call, else the id in the agent's `[[agent:id]]` marker. */
  who: string | undefined;
  /** How many replies the conversation already holds. */
  step: number;
  /** Everything that the model was told. */
  text: string;
  /** The newest part of it. */
  latest: string;
  /** The tool results in the last turn. */
  results: string[];
  /** The base64 of every image and PDF that the model was shown. */
  media: string[];
  /** The first segment of the path. */
  provider: string;
  headers: IncomingHttpHeaders;
  startedAt: number;
  endedAt?: number;
  /** Whether the connection closed before the reply was complete. */
  abandoned?: boolean;
  usage?: TokenCounts;
}

export interface ScriptedError {
  type?: string;
  code?: string | number | null;
  message: string;
}

export interface ScriptedReply {
  text?: string;
  /** Arguments given as a string are sent as they are. */
  calls?: [name: string, args: unknown][];
  thinking?: string;
  /** Ends as if the output limit had been met. */
  truncated?: boolean;
  /**
   * Chat only. `no-index` sends whole calls with no index and ends with `stop`; `index-zero` gives every call
   * index 0; `object-args` sends arguments as an object; `no-done` leaves out the closing `[DONE]`.
   */
  quirk?: 'no-index' | 'index-zero' | 'object-args' | 'no-done';
  /** Chat only: more fields for the first tool call. */
  callFields?: Record<string, unknown>;
  usage?: Partial<TokenCounts>;
  /** Answers with an HTTP error. */
  status?: number;
  error?: ScriptedError;
  /** The error's whole body, for a server with a shape of its own. */
  errorBody?: unknown;
  headers?: Record<string, string>;
  delayMs?: number;
  /** The pause between the frames of a stream. */
  paceMs?: number;
  /** Stops halfway through the stream: cleanly, by a reset, with `error` as an event, or by falling silent. */
  cut?: 'close' | 'reset' | 'error' | 'stall';
  /** The events to stream, in place of those that the fields above describe. */
  events?: Record<string, unknown>[];
}
