import { blocksOf } from './readers.ts';
import { digest } from './requests.ts';
import type { TokenCounts, WireNode } from './types.ts';

const MIN_CACHED_TOKENS = 1024;
const LOOKBACK = 20;

type InputCounts = Omit<TokenCounts, 'output'>;

interface Prefix {
  key: string;
  tokens: number;
  position: number;
  marked: boolean;
}

/** An image is counted by its pixels, not its bytes: here, as a screenshot. */
const AS_LONG_AS_A_SCREENSHOT = ' '.repeat(6000);
const MEDIA_FIELDS = ['source', 'image_url', 'file_data'];

export function tokensIn(value: unknown): number {
  const counted = (key: string, field: unknown): unknown =>
    MEDIA_FIELDS.includes(key) && JSON.stringify(field).includes('base64') ? AS_LONG_AS_A_SCREENSHOT : field;
  const json = JSON.stringify(value);
  return Math.ceil((json.includes('base64') ? JSON.stringify(value, counted) : json).length / 4);
}

/** Input cost in units of one uncached token. */
export const billedInput = ({ input, cacheRead, cacheWrite }: InputCounts): number =>
  input - cacheRead - cacheWrite + 1.25 * cacheWrite + 0.1 * cacheRead;

/** Every prefix of the request, in cache order; a run of tool calls or of results is one lookback position. */
function prefixesOf(body: WireNode): Prefix[] {
  const messages = (body.messages ?? []).flatMap(({ content }) => blocksOf(content));
  const blocks = [...(body.tools ?? []), ...blocksOf(body.system), ...messages];
  let prefix: Prefix = { key: body.model ?? '', tokens: 0, position: 0, marked: false };
  return blocks.map(({ cache_control: mark, ...block }, index) => {
    const sameRun = block.type?.startsWith('tool_') && block.type === blocks[index - 1]?.type;
    prefix = {
      key: digest([prefix.key, block]),
      tokens: prefix.tokens + tokensIn(block),
      position: prefix.position + (sameRun ? 0 : 1),
      marked: Boolean(mark) || (Boolean(body.cache_control) && index === blocks.length - 1),
    };
    return prefix;
  });
}

/** Anthropic's prompt cache, simulated: entries are written at `cache_control` marks and found by prefix. */
export class PromptCache {
  readonly #entries = new Set<string>();

  /** Prices a request on arrival; `publish` makes its entries readable, once its reply begins. */
  price(body: WireNode): InputCounts & { publish(): void } {
    const prefixes = prefixesOf(body);
    const marks = prefixes.filter(({ marked, tokens }) => marked && tokens >= MIN_CACHED_TOKENS);
    const reachable = ({ tokens, position }: Prefix): boolean =>
      marks.some((mark) => tokens <= mark.tokens && mark.position - position < LOOKBACK);
    const cacheRead = prefixes.findLast((prefix) => this.#entries.has(prefix.key) && reachable(prefix))?.tokens ?? 0;
    return {
      input: prefixes.at(-1)?.tokens ?? 0,
      cacheRead,
      cacheWrite: (marks.at(-1)?.tokens ?? 0) - cacheRead,
      publish: () => {
        for (const { key } of marks) this.#entries.add(key);
      },
    };
  }
}
