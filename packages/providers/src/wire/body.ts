import type { Message } from '@cadre/protocol';
import type { Turn } from '../types.ts';
import type { Call, Told, WireFormat } from './format.ts';

/** Providers refuse a history that does not alternate, or that ends with a reply. */
const GO_ON: Message = { kind: 'message', source: 'notice', text: 'Continue.' };

/** Half of a surrogate pair, as cutting a text can leave, makes the whole request invalid JSON to some providers. */
function toJson(value: object): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  return JSON.stringify(value, (_, field: unknown) => (typeof field === 'string' ? field.toWellFormed() : field));
}

/** The items as JSON, without the brackets. */
const itemsJson = (items: object[]): string => toJson(items).slice(1, -1);

function toldIn(turns: readonly Turn[]): Told {
  const results = turns.filter((turn) => turn.kind === 'result');
  return { results, messages: turns.length ? turns.filter((turn) => turn.kind === 'message') : [GO_ON] };
}

/** A history up to its latest reply, as JSON. It only ever grows, so each turn is encoded once. */
class EncodedHistory {
  readonly turns: Turn[] = [];
  private buffer = Buffer.alloc(0);
  private length = 0;

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  isStartOf(history: readonly Turn[]): boolean {
    return this.turns.every((turn, index) => turn === history[index]);
  }

  catchUp(format: WireFormat, call: Call): void {
    const { history } = call.request;
    for (let index = this.turns.length; index < history.length; index += 1) {
      const turn = history[index];
      if (turn?.kind !== 'reply') continue;
      const told = history.slice(this.turns.length, index);
      this.append(`${itemsJson([...format.told(toldIn(told), call, false), ...format.reply(turn, call)])},`);
      this.turns.push(...told, turn);
    }
  }

  private append(json: string): void {
    const needed = this.length + Buffer.byteLength(json);
    if (needed > this.buffer.length) {
      const grown = Buffer.allocUnsafeSlow(Math.ceil(needed * 1.5));
      this.buffer.copy(grown, 0, 0, this.length);
      this.buffer = grown;
    }
    this.length += this.buffer.write(json, this.length);
  }
}

/** Writes the request bodies of one provider. */
export class BodyWriter {
  private readonly format: WireFormat;
  /** By first turn, so that an entry goes when its conversation leaves memory. */
  private histories = new WeakMap<Turn, EncodedHistory>();

  constructor(format: WireFormat) {
    this.format = format;
  }

  write(call: Call): Buffer[] {
    const { format } = this;
    const { history } = call.request;
    const encoded = this.encoded(history);
    encoded.catchUp(format, call);
    const opening = format.opening?.(call) ?? [];
    const fields = toJson(format.fields(call)).slice(0, -1);
    const head = `${fields},"${format.historyField}":[${opening.length ? `${itemsJson(opening)},` : ''}`;
    const newest = format.told(toldIn(history.slice(encoded.turns.length)), call, true);
    return [Buffer.from(head), encoded.bytes, Buffer.from(`${itemsJson(newest)}]}`)];
  }

  /** For when the wire form of turns has changed. */
  forget(): void {
    this.histories = new WeakMap();
  }

  private encoded(history: readonly Turn[]): EncodedHistory {
    const first = history[0] ?? GO_ON;
    const known = this.histories.get(first);
    if (known?.isStartOf(history)) return known;
    const fresh = new EncodedHistory();
    this.histories.set(first, fresh);
    return fresh;
  }
}
