import type { Attachment } from '@cadre/protocol';
import type { RawAnswer } from '../adapter.ts';
import {
  filesIn,
  isAmong,
  type Media,
  mediaIn,
  mediaOf,
  newMedia,
  REFUSED_NOTE,
  type Reason,
  unanswered,
} from '../parts.ts';
import type { Turn } from '../types.ts';
import type { Refusals } from './refusals.ts';
import { mayBeAboutFiles, type Remedy, remediesFor, type Taken } from './remedies.ts';
import { crowdOut, type Room } from './room.ts';
import { type Adapted, withStandIns } from './stand-ins.ts';

/** Of the wires, only Anthropic's binds reasoning to the history before it. */
const hasBoundReasoning = (turn: Turn): boolean =>
  turn.kind === 'reply' && (turn.replay as { wire?: string } | undefined)?.wire === 'anthropic';

type Refusing = (file: Attachment) => Reason | undefined;

/** What one model is sent of attachments. It learns from refusals, so that none fails a conversation or recurs. */
export class Sight {
  readonly #kindsRefused: Media[];
  readonly #room: Room;
  readonly #refusals: Promise<Refusals>;
  readonly #taken: Taken = { media: new WeakSet(), kinds: new Set() };
  /** The same object each time, since adapters know an unchanged history by that. */
  readonly #copies = new WeakMap<Turn, { change: string; copy: Promise<Adapted> }>();

  constructor(kindsRefused: Media[], room: Room, refusals: Promise<Refusals>) {
    this.#kindsRefused = kindsRefused;
    this.#room = room;
    this.#refusals = refusals;
  }

  /** A remedy is kept only if it works, so a refusal that was about something else costs no image. */
  async show(history: readonly Turn[], send: (shown: readonly Turn[]) => Promise<RawAnswer>): Promise<RawAnswer> {
    const refusals = await this.#refusals;
    let remedies: Remedy[] | undefined;
    for (let remedy: Remedy | undefined = {}; ; ) {
      const refusing = this.#refusing(history, remedy, refusals);
      const adapted = await this.#adapt(history, { ...this.#room, ...remedy.room }, refusing);
      const shown = adapted.map(({ turn }) => turn);
      try {
        const draft = await send(shown);
        await refusals.record(history.flatMap(mediaIn).map((file) => [file, refusing(file)]));
        this.#learn(remedy, shown);
        const notes = adapted.slice(history.length - unanswered(history).length).flatMap((each) => each.notes);
        if (remedy.refused && notes.length === 0) notes.push(REFUSED_NOTE);
        return { ...draft, notes: [...new Set([...(draft.notes ?? []), ...notes])] };
      } catch (error) {
        if (!mayBeAboutFiles(error)) throw error;
        remedies ??= remediesFor(error, shown, this.#taken);
        remedy = remedies.shift();
        if (!remedy) throw error;
      }
    }
  }

  #learn({ kinds = [], room }: Remedy, shown: readonly Turn[]): void {
    this.#kindsRefused.push(...kinds);
    Object.assign(this.#room, room);
    for (const media of shown.flatMap(mediaIn)) {
      this.#taken.media.add(media);
      this.#taken.kinds.add(mediaOf(media));
    }
  }

  /** A file that is sent anew is tried anew. */
  #refusing(history: readonly Turn[], { kinds = [], refused, room }: Remedy, refusals: Refusals): Refusing {
    const fresh = newMedia(history);
    return (file) => {
      if (!mediaOf(file) || isAmong(file, [...this.#kindsRefused, ...kinds])) return 'kind';
      if (refused?.includes(file) || file.data.length > (room?.size ?? this.#room.size)) return 'refused';
      return fresh.includes(file) ? undefined : refusals.reasonFor(file);
    };
  }

  #adapt(history: readonly Turn[], room: Room, refusing: Refusing): Promise<Adapted[]> {
    const { leftOut, outdated } = crowdOut(history, room, (file) => !refusing(file));
    const adapted = history.map((turn): Adapted | Promise<Adapted> => {
      if (turn.kind === 'reply' && outdated.has(turn) && hasBoundReasoning(turn))
        return this.#copy(turn, '', async () => ({ turn: { ...turn, replay: undefined }, notes: [] }));
      const reasons = filesIn(turn).map((file) => (leftOut.has(file) ? 'room' : refusing(file)));
      if (turn.kind === 'reply' || !reasons.some(Boolean)) return { turn, notes: [] };
      return this.#copy(turn, `${reasons} ${room.text}`, () => withStandIns(turn, reasons, room.text));
    });
    return Promise.all(adapted);
  }

  #copy(turn: Turn, change: string, make: () => Promise<Adapted>): Promise<Adapted> {
    const known = this.#copies.get(turn);
    const copy = known?.change === change ? known.copy : make();
    this.#copies.set(turn, { change, copy });
    return copy;
  }
}
