import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Store } from '@cadre/store';
import { onTestFinished } from 'vitest';
import type { Prompt } from './capture/prompt.ts';
import { type CaptureRequest, Memory, type MemoryOptions } from './index.ts';

export const PROJECT = '/shop';

export interface Scratch {
  store: Store;
  memory: Memory;
  /** What the capture model was asked. */
  prompts: Prompt[];
  add(...texts: string[]): Promise<unknown>;
  /** The texts that a query finds, or with none all of them, latest first. */
  texts(q?: string): Promise<string[]>;
  recalled(query: string, project?: string): Promise<string[]>;
  /** A capture whose model answers with these facts. */
  capture(text: string, facts: unknown[], request?: Partial<CaptureRequest>): Promise<string>;
}

export async function scratch(options: Partial<MemoryOptions> = {}): Promise<Scratch> {
  const home = mkdtempSync(join(tmpdir(), 'cadre-memory-'));
  const store = await Store.open(home);
  onTestFinished(() => store.close().then(() => rmSync(home, { recursive: true })));
  const memory = new Memory({ store, embedder: () => undefined, secrets: () => [], ...options });
  const prompts: Prompt[] = [];
  const origin = { author: 'user', project: PROJECT, conversationId: 'c', runId: 'r', maxInputChars: 4000 } as const;
  return {
    store,
    memory,
    prompts,
    add: (...texts) => memory.import(texts.map((text) => ({ text }))),
    texts: async (q) => (await memory.list({ q, limit: 100 })).map(({ text }) => text),
    recalled: async (query, project = PROJECT) =>
      (await memory.recall({ query, project, told: [] }))?.facts.map(({ text }) => text) ?? [],
    capture(text, facts, request) {
      const ask = async (prompt: Prompt): Promise<unknown> => {
        prompts.push(prompt);
        return { facts };
      };
      return memory.capture({ ...origin, text, ask, ...request });
    },
  };
}
