import { randomBytes } from 'node:crypto';
import { CadreError } from '@cadre/protocol';
import type { Adapter, ListedModel, RawAnswer } from '../adapter.ts';
import { explain, Failure } from '../calls/failure.ts';
import { type Patience, withRetries } from '../calls/retry.ts';
import type { Findings } from '../models/findings.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest } from '../types.ts';
import { acpProfile } from './acp-profiles.ts';
import { CLAUDE_CODE_MODELS } from './claude-code.ts';
import { probeIsolation } from './probe.ts';
import { CliProcess } from './process.ts';
import { CliSession } from './session.ts';

const PROBE_LIFE_MS = 7 * 86_400_000;

interface Surroundings {
  env: NodeJS.ProcessEnv;
  stateDir: string;
  patience: Patience;
}

export class CliAdapter implements Adapter {
  readonly #surroundings: Surroundings;
  readonly #findings: Findings;
  readonly #patience: Patience;
  /** By conversation. A background job has a key of its own. */
  readonly #sessions = new Map<string | symbol, CliSession>();
  readonly #closing = new Set<Promise<void>>();
  readonly #probes = new WeakMap<Provider, Promise<boolean>>();
  readonly #mailTag = `message-${randomBytes(6).toString('hex')}`;

  constructor(surroundings: Surroundings, findings: Findings) {
    this.#surroundings = surroundings;
    this.#findings = findings;
    // A CLI may hide a whole stalled attempt of its own, so it is given time for a second.
    this.#patience = { ...surroundings.patience, stallMs: surroundings.patience.stallMs * 2 };
  }

  async discover(provider: Provider): Promise<ListedModel[]> {
    if (provider.config.type === 'claude-code') return CLAUDE_CODE_MODELS;
    const process = this.#newProcess(provider);
    try {
      return await (await import('./acp.ts')).listAcpModels({ provider, process });
    } catch (error) {
      throw error instanceof Failure ? explain(provider, error) : error;
    } finally {
      await process.stop();
    }
  }

  /** A model's reluctance proves nothing, so an agent whose tools cannot be switched off is not even probed. */
  async canIsolate(provider: Provider): Promise<boolean> {
    if (provider.config.type === 'claude-code') return true;
    if (!acpProfile(provider).tamed) return false;
    const probe = this.#probes.get(provider) ?? this.#probe(provider);
    this.#probes.set(provider, probe);
    return probe;
  }

  async complete(provider: Provider, request: ModelRequest): Promise<RawAnswer> {
    const key = request.conversationId ?? Symbol('job');
    try {
      return await withRetries(provider, request, this.#patience, (vigil) =>
        this.#sessionFor(key, provider, request).step(request, vigil),
      );
    } catch (error) {
      this.release(key);
      throw error;
    } finally {
      if (!request.conversationId) this.release(key);
    }
  }

  release(key: string | symbol): void {
    const closed = this.#sessions.get(key)?.close();
    this.#sessions.delete(key);
    if (!closed) return;
    this.#closing.add(closed);
    void closed.then(() => this.#closing.delete(closed));
  }

  async close(): Promise<void> {
    for (const key of this.#sessions.keys()) this.release(key);
    await Promise.all(this.#closing);
  }

  #sessionFor(key: string | symbol, provider: Provider, request: ModelRequest): CliSession {
    const live = this.#sessions.get(key);
    if (live?.continues(provider, request)) return live;
    this.release(key);
    const session = new CliSession(provider, this.#newProcess(provider), this.#mailTag, this.#patience.stallMs);
    this.#sessions.set(key, session);
    return session;
  }

  #newProcess(provider: Provider): CliProcess {
    return new CliProcess(provider, this.#surroundings.env, this.#surroundings.stateDir);
  }

  async #probe(provider: Provider): Promise<boolean> {
    const run = (): Promise<boolean> =>
      probeIsolation(provider, this.#surroundings.stateDir, (request) => this.complete(provider, request));
    try {
      return await this.#findings.recall(['isolated', provider.id, provider.config], PROBE_LIFE_MS, run);
    } catch (error) {
      if (error instanceof CadreError) return false;
      throw error;
    }
  }
}
