import { expect } from 'vitest';
import type { World } from './world.ts';

/** The result of each of an agent's calls, in order. */
export const resultsOf = (world: World, who = 'lead') => world.calls(who).flatMap(({ results }) => results);

export const having = (text: string) => expect.stringContaining(text);
export const like = (pattern: RegExp) => expect.stringMatching(pattern);
