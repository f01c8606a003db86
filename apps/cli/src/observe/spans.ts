import type { Entry, Run, StoredEvent } from '@cadre/protocol';

/** Something that began and has ended. It holds names, ids and amounts, and never what anyone wrote. */
export interface Span {
  kind: 'request' | 'run' | 'model' | 'tool' | 'gate' | 'job';
  name: string;
  id: string;
  parentId: string | undefined;
  requestId: string;
  startedAt: number;
  endedAt: number;
  /** An error code, when it did not succeed. */
  failure: string | undefined;
  attributes: Record<string, string | number>;
}

type Beginning = Omit<Span, 'requestId' | 'endedAt' | 'failure'>;

/** Pairs the events of one request into spans. */
export class RequestSpans {
  readonly #requestId: string;
  readonly #emit: (span: Span) => void;
  readonly #open = new Map<string, Beginning>();
  /** By conversation: the call that started it. */
  readonly #origins = new Map<string, string>();
  /** By run: when it last stored something, which is when its next model call began. */
  readonly #lastStep = new Map<string, number>();

  constructor(requestId: string, emit: (span: Span) => void) {
    this.#requestId = requestId;
    this.#emit = emit;
  }

  take(event: StoredEvent): void {
    const { type, data, at, runId } = event;
    if (type === 'conversation' && data.parentCallId)
      this.#origins.set(data.id, `${data.parentId}:${data.parentCallId}`);
    if (type === 'run') this.#takeRun(data, at);
    if (type === 'entry' && runId) this.#takeEntry(data, event, runId);
    if (type === 'gate') {
      if (data.result) this.#end(data.id, at, data.result.status === 'green' ? undefined : data.result.status);
      else this.#begin({ kind: 'gate', name: 'gate', id: data.id }, at);
    }
    if (type === 'job') {
      if (data.status === 'queued') this.#begin({ kind: 'job', name: `job ${data.kind}`, id: data.id }, at);
      else this.#end(data.id, at, data.status === 'failed' ? 'failed' : undefined);
    }
    if (type === 'request' && data.settled) {
      this.#begin({ kind: 'request', name: 'request', id: data.id, parentId: undefined }, data.createdAt);
      this.#end(data.id, at, data.error?.code ?? data.halted ?? undefined);
    }
  }

  #takeRun({ id, agent, conversationId, status, error, startedAt, endedAt }: Run, at: number): void {
    this.#lastStep.set(id, at);
    if (endedAt === null) return;
    for (const call of this.#open.values()) if (call.parentId === id) this.#end(call.id, endedAt, 'interrupted');
    const attributes = {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.id': agent,
      'gen_ai.conversation.id': conversationId,
    };
    const parentId = this.#origins.get(conversationId) ?? this.#requestId;
    this.#begin({ kind: 'run', name: `invoke_agent ${agent}`, id, parentId, attributes }, startedAt);
    this.#end(id, endedAt, status === 'completed' ? undefined : (error?.code ?? status));
  }

  #takeEntry(entry: Entry, { conversationId, seq, at }: StoredEvent, runId: string): void {
    const lastStep = this.#lastStep.get(runId) ?? at;
    this.#lastStep.set(runId, at);
    if (entry.kind === 'result')
      this.#end(`${conversationId}:${entry.callId}`, at, entry.isError ? 'tool-error' : undefined);
    if (entry.kind !== 'reply') return;

    const { provider, model, usage, calls } = entry;
    const id = `${runId}:${seq}`;
    const attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': provider,
      'gen_ai.request.model': model,
      'gen_ai.usage.input_tokens': usage.inputTokens,
      'gen_ai.usage.cache_read.input_tokens': usage.cachedInputTokens,
      'gen_ai.usage.output_tokens': usage.outputTokens,
      'cadre.cost_usd': usage.costUsd,
    };
    this.#begin({ kind: 'model', name: `chat ${model}`, id, parentId: runId, attributes }, lastStep);
    this.#end(id, at, undefined);
    for (const call of calls) {
      const tool = { kind: 'tool', name: `execute_tool ${call.name}`, id: `${conversationId}:${call.id}` } as const;
      const named = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': call.name };
      this.#begin({ ...tool, parentId: runId, attributes: named }, at);
    }
  }

  #begin(span: Pick<Span, 'kind' | 'name' | 'id'> & Partial<Beginning>, startedAt: number): void {
    this.#open.set(span.id, { parentId: this.#requestId, attributes: {}, startedAt, ...span });
  }

  #end(id: string, endedAt: number, failure: string | undefined): void {
    const beginning = this.#open.get(id);
    this.#open.delete(id);
    if (beginning) this.#emit({ ...beginning, requestId: this.#requestId, endedAt, failure });
  }
}
