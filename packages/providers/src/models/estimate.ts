import type { Price } from '@cadre/protocol';
import { isPrivate } from '../addresses.ts';
import type { Provider } from '../provider.ts';

/** What the dearest general models cost, so that a budget is more likely spent early than late. */
export const ESTIMATE: Price = { input: 10, output: 50 };

const CLOSED_MODEL = /claude-|gpt-\d|gemini-|grok-|^o\d/;

/** Whether somebody bills a model's tokens. At a private address, only a vendor's closed model shows a gateway. */
export function isPaid({ wire, preset, quirks, baseUrl }: Provider, modelId: string): boolean {
  if (!wire || isPrivate(preset?.baseUrl)) return false;
  return !isPrivate(baseUrl) || (quirks.catalogue !== undefined && CLOSED_MODEL.test(modelId));
}
