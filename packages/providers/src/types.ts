import type { Effort, Message, ModelInfo, Reply, ToolResult, Usage, Wait } from '@cadre/protocol';

export type Turn = Message | Reply | ToolResult;

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  model: ModelInfo;
  /** Already fitted to `model.efforts`; null sends nothing. */
  effort: Effort | null;
  /** From most to least shared. */
  system: string[];
  tools: ToolSpec[];
  /**
   * Append-only, and the same objects from call to call, since their wire form is kept. Each reply is followed by
   * all its results, in call order. Of a message, only `text` and `attachments` are sent.
   */
  history: readonly Turn[];
  /** Left out for a background job: one isolated call with no tools. */
  conversationId?: string;
  /** The same for calls that share system and tools. */
  cacheKey?: string;
  /** Asks for structured output, where the provider has it. */
  jsonSchema?: Record<string, unknown>;
  signal: AbortSignal;
  onDelta?(channel: 'text' | 'reasoning', text: string): void;
  /** The deltas so far are void: the reply will start again. `isBusy`: the provider is only overloaded or rate limited. */
  onRetry?(reason: string, isBusy: boolean): void;
  /** Says what the call waits for whenever that changes: a retry, a pause, a place, a silent provider. Null once it moves. */
  onWait?(wait: Wait | null): void;
  /** An attempt failed or was stopped after the model had begun to answer, which its provider bills. */
  onBrokenOff?(usage: Usage): Promise<void>;
  /** Is handed the wait before a retry, and may make it longer. The call has no place in the provider's queue meanwhile. */
  duringBackoff?(over: Promise<void>): Promise<void>;
  /** Awaited after any queueing, just before each attempt; it throws to stop the call. */
  beforeSend?(): Promise<void>;
  /** Decides on the use of an ACP CLI's own tools. */
  askPermission?(title: string, detail: string): Promise<boolean>;
}

export type ModelAnswer = Pick<Reply, 'text' | 'reasoning' | 'calls' | 'stop' | 'usage' | 'replay'> & {
  /** What the user should know, such as `prompt-truncated-by-server`. */
  notes?: string[];
};

export interface Models {
  /** The stated models, or else the discovered ones with the best general model first. */
  list(providerId: string): Promise<ModelInfo[]>;
  /** What is known of a model that the provider does not list, such as an alias. */
  describe(providerId: string, id: string): Promise<ModelInfo>;
  /** Whether background jobs may use it. */
  canIsolate(providerId: string): Promise<boolean>;
  /** A call to this provider is coming, so its SDK can be loaded while the prompt is put together. */
  expectCall?(providerId: string): void;
  /** What keeps its latest call in this process waiting, or made it fail. An answer or a new config clears it. */
  troubleOf?(providerId: string): string | undefined;
  /** Retries inside. Throws `context-overflow`, `provider-error`, or the signal's reason. */
  complete(request: ModelRequest): Promise<ModelAnswer>;
  /** `model` is `provider/model`. */
  embed(model: string, texts: string[], signal?: AbortSignal): Promise<Float32Array[]>;
  /** A run has ended: lets go of its CLI process, if any. */
  release(conversationId: string): void;
}
