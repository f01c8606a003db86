import type { Message } from '@cadre/protocol';
import type { Turn } from '../types.ts';
import { EncodedList } from './encoded-list.ts';
import type { Call, Told, WireFormat } from './format.ts';

/** Providers refuse a history that does not alternate, or that ends with a reply. */
const GO_ON: Message = { kind: 'message', source: 'notice', text: 'Continue.' };

/** A value with the length of its JSON. */
interface Sized<Value> {
  value: Value;
  size: number;
}

export interface Body extends Sized<object | Buffer[]> {
  /** How much of the size is history. */
  historySize: number;
}

/** Half of a surrogate pair, as cutting a text can leave, makes the whole request invalid JSON to some providers. */
function wellFormed<Value>(value: Value): Sized<Value> {
  const json = JSON.stringify(value);
  const mend = (_: string, field: unknown): unknown => (typeof field === 'string' ? field.toWellFormed() : field);
  return { value: json.includes('\\ud') ? JSON.parse(json, mend) : value, size: Buffer.byteLength(json) };
}

function toldIn(turns: readonly Turn[]): Told {
  const results = turns.filter((turn) => turn.kind === 'result');
  return { results, messages: turns.length ? turns.filter((turn) => turn.kind === 'message') : [GO_ON] };
}

/** A history up to its latest reply, as the wire's items. It only ever grows, so each turn is converted once. */
class WireHistory {
  readonly turns: Turn[] = [];
  readonly items: object[] = [];
  readonly encoded = new EncodedList();
  size = 0;

  isStartOf(history: readonly Turn[]): boolean {
    return this.turns.every((turn, index) => turn === history[index]);
  }

  catchUp(format: WireFormat, call: Call): void {
    const { history } = call.request;
    for (let index = this.turns.length; index < history.length; index += 1) {
      const turn = history[index];
      if (turn?.kind !== 'reply') continue;
      const told = history.slice(this.turns.length, index);
      const { value, size } = wellFormed([...format.told(toldIn(told), call, false), ...format.reply(turn, call)]);
      this.items.push(...value);
      this.size += size;
      this.turns.push(...told, turn);
    }
  }
}

/** Writes the request bodies of one provider. */
export class BodyWriter {
  private readonly format: WireFormat;
  private readonly takesBytes: boolean;
  /** By first turn, so that an entry goes when its conversation leaves memory. */
  private histories = new WeakMap<Turn, WireHistory>();

  constructor(format: WireFormat, takesBytes: boolean) {
    this.format = format;
    this.takesBytes = takesBytes;
  }

  write(call: Call): Body {
    const { format } = this;
    const { history } = call.request;
    const earlier = this.historyOf(history);
    earlier.catchUp(format, call);
    const fields = wellFormed(format.fields(call));
    const opening = wellFormed(format.opening?.(call) ?? []);
    const newest = wellFormed(format.told(toldIn(history.slice(earlier.turns.length)), call, true));
    const historySize = earlier.size + newest.size;
    const value = this.takesBytes
      ? earlier.encoded.within(fields.value, format.historyField, [opening.value, earlier.items, newest.value])
      : { ...fields.value, [format.historyField]: [...opening.value, ...earlier.items, ...newest.value] };
    return { value, size: fields.size + opening.size + historySize, historySize };
  }

  /** For when the wire form of turns has changed. */
  forget(): void {
    this.histories = new WeakMap();
  }

  private historyOf(history: readonly Turn[]): WireHistory {
    const first = history[0] ?? GO_ON;
    const known = this.histories.get(first);
    if (known?.isStartOf(history)) return known;
    const fresh = new WireHistory();
    this.histories.set(first, fresh);
    return fresh;
  }
}
