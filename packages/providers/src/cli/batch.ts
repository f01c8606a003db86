import type { ToolResult } from '@cadre/protocol';
import * as z from 'zod';
import type { DraftCall } from '../adapter.ts';
import { type Part, shownResult } from '../parts.ts';
import type { ToolSpec } from '../types.ts';
import type { BridgedCall } from './bridge.ts';
import { BRIDGED_MEDIA, SERVER_NAME } from './driver.ts';
import { contentOf } from './prompt.ts';

const TOGETHER = 'run_together';
const Together = z.object({
  calls: z.array(z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()) })).min(1),
});
/** Room for labels, and for what a CLI adds to a result. */
const MARGIN = 500;
const PREFIX = new RegExp(`^(mcp_+)?${SERVER_NAME}_+`);

/** Offered to a CLI that runs tools one at a time, whose specialists could otherwise never work side by side. */
export function togetherTool(): ToolSpec {
  const description =
    'Runs several of your tools at the same time, such as specialists. Separate calls run one after another.';
  return { name: TOGETHER, description, parameters: z.toJSONSchema(Together) };
}

function callsIn({ name, args }: BridgedCall): DraftCall[] {
  const calls = name === TOGETHER && Together.safeParse(args).data?.calls;
  if (!calls) return [{ id: '', name, args: JSON.stringify(args) }];
  return calls.map((call) => ({ id: '', name: call.tool.replace(PREFIX, ''), args: JSON.stringify(call.args) }));
}

/** A CLI that cuts a result itself tells its model to read the rest with a tool that is switched off. */
function fit(text: string, room: number): string {
  const kept = Math.max(MARGIN, room - MARGIN);
  return text.length <= kept ? text : `${text.slice(0, kept).toWellFormed()}\n[Cut here: ask for less at a time.]`;
}

/** The MCP requests of one reply, which stay open until the loop has their results. */
export class Batch {
  readonly #requests: { request: BridgedCall; calls: DraftCall[] }[];

  constructor(requests: BridgedCall[]) {
    this.#requests = requests
      .toSorted((a, b) => a.order - b.order)
      .map((request) => ({ request, calls: callsIn(request) }));
  }

  get calls(): DraftCall[] {
    return this.#requests.flatMap(({ calls }) => calls);
  }

  /** Calls `then` if the CLI stops waiting for any of them. */
  whenAbandoned(then: () => void): void {
    for (const { request } of this.#requests) request.signal.addEventListener('abort', then);
  }

  /** `results` are in the order of `calls`; `mail` goes with the last. */
  answer(results: ToolResult[], mail: Part[], maxSize = Number.POSITIVE_INFINITY): void {
    const room = maxSize - mail.reduce((size, part) => size + (part.kind === 'text' ? part.text.length : 0), 0);
    const left = [...results];
    for (const { request, calls } of this.#requests) {
      const own = left.splice(0, calls.length);
      // A CLI shows only the text of a failed result, so one with media is said to have failed in words.
      const shown = own.map((result) => ({ isError: result.isError, ...shownResult(result, BRIDGED_MEDIA) }));
      const after = left.length ? [] : mail;
      const hasMedia = shown.some(({ media }) => media.length) || after.some(({ kind }) => kind !== 'text');
      const parts = shown.flatMap(({ text, isError, media }, index): Part[] => {
        const isLabelled = own.length > 1 || (isError && hasMedia);
        const label = isLabelled ? `Call ${index + 1}${isError ? ' failed' : ''}:\n` : '';
        return [{ kind: 'text', text: label + fit(text, room / own.length) }, ...media];
      });
      request.answer({
        content: contentOf([...parts, ...after]),
        isError: !hasMedia && own.every(({ isError }) => isError),
      });
    }
  }
}
