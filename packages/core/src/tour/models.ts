import { setTimeout as sleep } from 'node:timers/promises';
import { CadreError, type ModelInfo } from '@cadre/protocol';
import type { ModelAnswer, ModelRequest, Models } from '@cadre/providers';
import { nextLine } from './script.ts';

const MS_PER_WORD = 30;

export const TOUR_MODEL: ModelInfo = {
  provider: 'tour',
  id: 'script',
  enabled: true,
  efforts: [],
  contextWindow: null,
  price: { input: 0, output: 0 },
};

/** Reads the tour's script aloud. It serves the tour's own repository and nothing else. */
export class TourModels implements Models {
  async list(): Promise<ModelInfo[]> {
    return [TOUR_MODEL];
  }

  async describe(): Promise<ModelInfo> {
    return TOUR_MODEL;
  }

  async canIsolate(): Promise<boolean> {
    return false;
  }

  async complete({ system, history, signal, onDelta }: ModelRequest): Promise<ModelAnswer> {
    const part = system.at(-1)?.split('\n').at(-1) ?? '';
    const { text, calls = [] } = nextLine(part, history);
    for (const word of text.split(/(?<= )/)) {
      await sleep(MS_PER_WORD, undefined, { signal });
      onDelta?.('text', word);
    }
    return {
      text,
      calls: calls.map(([name, args], index) => ({ id: `tour_${history.length}_${index}`, name, args })),
      stop: 'done',
      usage: { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 },
    };
  }

  async embed(): Promise<never> {
    throw new CadreError('provider-error', 'The tour has no embedding model.');
  }

  release(): void {}
}
