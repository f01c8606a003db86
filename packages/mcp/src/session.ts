import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { CadreError } from '@cadre/protocol';
import {
  Client,
  computeScopeUnion,
  InsufficientScopeError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { fetchWithin, patientFetch } from './fetch.ts';
import { limitOf } from './limits.ts';
import { listTools } from './listing.ts';
import { MAX_REASON, reasonOf, withoutSecrets } from './reasons.ts';
import { resultOf } from './results.ts';
import { type Connection, NeedsSignIn, type ServedTool, type Server, type ToolResult, takesSignIn } from './server.ts';
import { bearerFor } from './sign-in/bearer.ts';
import type { Grants } from './sign-in/grants.ts';

/** The protocol answers an unknown session with 404, and many servers with 400. */
const SESSION_GONE = [400, 404];

export interface Surroundings {
  /** Cadre's own variables. */
  env: NodeJS.ProcessEnv;
  /** Those that a server's program may see. */
  environment(): Record<string, string>;
  grants: Grants;
}

function transportFor(server: Server, { env, environment, grants }: Surroundings): Transport {
  const { config, folder: cwd } = server;
  if (config.type === 'stdio')
    return new StdioClientTransport({ ...config, cwd, env: { ...environment(), ...config.env }, stderr: 'pipe' });
  const Remote = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(config.url), {
    fetch: patientFetch,
    requestInit: { headers: config.headers },
    ...(takesSignIn(server) && bearerFor(server, grants, fetchWithin(limitOf('MCP_TIMEOUT', env).ms))),
  });
}

/** One life of a connection to a server. */
export class Session implements Connection {
  tools: ServedTool[] = [];
  instructions = '';
  readonly #server: Server;
  readonly #surroundings: Surroundings;
  readonly #onEnd: (reason: CadreError) => void;
  readonly #client = new Client({ name: 'cadre', version: '1' });
  #lastWords = '';

  /** `onEnd` hears why it ended, once it had started. It may hear that twice, and the first is the cause. */
  constructor(server: Server, surroundings: Surroundings, onEnd: (reason: CadreError) => void) {
    this.#server = server;
    this.#surroundings = surroundings;
    this.#onEnd = onEnd;
  }

  async start(signal: AbortSignal): Promise<void> {
    const { ms, excuse } = limitOf('MCP_TIMEOUT', this.#surroundings.env);
    // The SDK's own limits do not cover the wait for an event stream to open.
    const giveUp = async (): Promise<never> => {
      await Promise.race([sleep(ms, undefined, { ref: false }), once(signal, 'abort')]);
      throw new Error(signal.aborted ? 'It was stopped while it started.' : excuse);
    };
    try {
      signal.throwIfAborted();
      await Promise.race([giveUp(), this.#greet(ms)]);
      this.#client.onclose = () => this.#onEnd(this.#failure(new Error('It has ended.')));
    } catch (error) {
      this.#endProgram();
      await this.close();
      throw this.#failure(error);
    }
  }

  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    const { ms, excuse } = limitOf('MCP_TOOL_TIMEOUT', this.#surroundings.env);
    try {
      return resultOf(await this.#client.callTool({ name, arguments: args }, { signal, timeout: ms }));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
        return { text: excuse, isError: true };
      const failure = this.#failure(error);
      const isGone = error instanceof SdkHttpError && SESSION_GONE.includes(error.status);
      if (!isGone && !(failure instanceof NeedsSignIn)) throw error;
      this.#onEnd(failure);
      await this.close();
      const advice = isGone ? 'The server may have been restarted. The next call connects anew.' : 'Tell the user.';
      return { text: `${failure.message}\n${advice}`, isError: true };
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #greet(timeout: number): Promise<void> {
    const client = this.#client;
    const transport = transportFor(this.#server, this.#surroundings);
    if (transport instanceof StdioClientTransport) {
      transport.stderr?.on('data', (chunk) => {
        this.#lastWords = withoutSecrets(`${this.#lastWords}${chunk}`, this.#server.config).slice(-MAX_REASON);
      });
    }
    await client.connect(transport, { timeout });
    this.tools = client.getServerCapabilities()?.tools ? await listTools(client, timeout) : [];
    this.instructions = client.getInstructions()?.trim() ?? '';
  }

  /** One that has not started has nothing to save, and closing would give it seconds for that. */
  #endProgram(): void {
    const { transport } = this.#client;
    try {
      if (transport instanceof StdioClientTransport && transport.pid) process.kill(transport.pid);
    } catch {
      // It has ended by itself.
    }
  }

  #failure(cause: unknown): CadreError {
    const server = this.#server;
    if (cause instanceof NeedsSignIn) return cause;
    if (takesSignIn(server)) {
      if (cause instanceof SdkHttpError && cause.status === 401) return new NeedsSignIn(server.name, {});
      if (cause instanceof InsufficientScopeError) {
        const scope = computeScopeUnion(this.#surroundings.grants.of(server)?.tokens.scope, cause.requiredScope);
        return new NeedsSignIn(server.name, { resourceMetadataUrl: cause.resourceMetadataUrl, scope });
      }
    }
    return new CadreError('provider-error', `${reasonOf(cause, server.config)}\n${this.#lastWords}`.trim(), { cause });
  }
}
