import type { Effort } from '@cadre/protocol';
import type { ModelFacts } from '../adapter.ts';

export interface KnownModel extends ModelFacts {
  /** It takes `thinking: { type: 'adaptive' }`. */
  adaptiveThinking?: true;
  /** It thinks when nothing is asked for, and then shows none of it. */
  thinksUnasked?: true;
  /** The shortest prompt that it caches. */
  minCachedTokens?: number;
}

const THREE: Effort[] = ['low', 'medium', 'high'];
const FIVE: Effort[] = [...THREE, 'xhigh', 'max'];

/**
 * What the catalogue lacks: efforts, thinking, and the newest models. Every matching row applies, and an earlier row
 * beats a later one. A row with a vendor holds only for that vendor's own API.
 */
const ROWS: [vendor: string | null, id: RegExp, facts: KnownModel][] = [
  ['anthropic', /^claude-opus-5-6/, { price: { input: 4, output: 20, cacheRead: 0.2 } }],
  ['anthropic', /^claude-sonnet-5-6/, { price: { input: 2, output: 10, cacheRead: 0.1 } }],
  ['anthropic', /^claude-haiku-5/, { efforts: ['none', ...FIVE] }],
  [
    'anthropic',
    /^claude-[a-z]+-[5-9]/,
    { efforts: FIVE, adaptiveThinking: true, contextWindow: 1_000_000, maxOutputTokens: 128_000, minCachedTokens: 512 },
  ],
  ['anthropic', /^claude-[a-z]+-[5-9]/, { thinksUnasked: true }],
  ['anthropic', /^claude-opus-4-[78]/, { efforts: ['none', ...FIVE], adaptiveThinking: true }],
  ['anthropic', /^claude-[a-z]+-4-6/, { efforts: ['none', ...THREE, 'max'], adaptiveThinking: true }],
  ['anthropic', /^claude-opus-4-5/, { efforts: THREE }],
  ['anthropic', /^claude-opus-4-7/, { minCachedTokens: 2048 }],
  ['anthropic', /^claude-(opus-4-[56]|haiku-4-5)/, { minCachedTokens: 4096 }],
  ['anthropic', /^claude-[a-z]+-4-[5-9]/, { maxOutputTokens: 64_000 }],
  ['openai', /^gpt-(6\.1-terra|5\.6)/, { efforts: ['none', ...FIVE] }],
  // The window is larger, but this is the most that a prompt may take of it.
  ['openai', /^gpt-6\.[2-9]/, { contextWindow: 922_000 }],
  ['openai', /^gpt-[6-9]/, { efforts: FIVE }],
  ['openai', /^gpt-5(?!.*(chat|pro))|^o[34]/, { efforts: THREE }],
  ['google', /gemini-(2\.5|[3-9])/, { efforts: THREE }],
  ['deepseek', /^deepseek-(?!chat)/, { efforts: ['low', 'high', 'max'] }],
  ['x-ai', /^grok-3-mini/, { efforts: ['low', 'high'] }],
  [null, /gpt-oss/, { efforts: THREE }],
];

/** A cloud offers other vendors' models, under ids such as `us.anthropic.claude-…`. */
function atMaker(vendor: string | undefined, id: string): [vendor: string | undefined, id: string] {
  const claude = ['anthropic', 'aws', 'google'].includes(vendor ?? '') ? /claude-.*/.exec(id)?.[0] : undefined;
  return claude ? ['anthropic', claude] : [vendor === 'azure' ? 'openai' : vendor, id];
}

export function knownModel(seller: string | undefined, soldAs: string): KnownModel {
  const [vendor, id] = atMaker(seller, soldAs);
  const rows = ROWS.filter(([only, pattern]) => (only === null || only === vendor) && pattern.test(id));
  return Object.assign({}, ...rows.reverse().map(([, , facts]) => facts));
}
