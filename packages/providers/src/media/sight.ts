import type { Attachment } from '@cadre/protocol';
import type { RawAnswer } from '../adapter.ts';
import { isAmong, type Media, mediaIn, mediaOf, newMedia, notShown, REFUSED_NOTE, type Reason } from '../parts.ts';
import type { Turn } from '../types.ts';
import { mayBeAboutMedia, type Remedy, remediesFor, type Taken } from './remedies.ts';
import { crowdOut, USUAL_ROOM } from './room.ts';

/** Of the wires, only Anthropic's binds reasoning to the history before it. */
const hasBoundReasoning = (turn: Turn): boolean =>
  turn.kind === 'reply' && (turn.replay as { wire?: string } | undefined)?.wire === 'anthropic';

/** Which images and PDFs one model is sent. It learns from refusals, so that none fails a conversation or recurs. */
export class Sight {
  private readonly refused = new WeakSet<Attachment>();
  private readonly kindsRefused: Media[] = [];
  private readonly room = { ...USUAL_ROOM };
  private readonly taken: Taken = { media: new WeakSet(), kinds: new Set() };
  /** The same object each time, since adapters know an unchanged history by that. */
  private readonly copies = new WeakMap<Turn, { change: string; copy: Turn }>();

  /** A remedy is kept only if it works, so a refusal that was about something else costs no image. */
  async show(history: readonly Turn[], send: (shown: readonly Turn[]) => Promise<RawAnswer>): Promise<RawAnswer> {
    if (!history.some((turn) => mediaIn(turn).length)) return send(history);
    let remedies: Remedy[] | undefined;
    for (let remedy: Remedy | undefined = {}; ; ) {
      const shown = this.shown(history, remedy);
      try {
        const draft = await send(shown);
        this.learn(remedy, shown);
        if (remedy.refused || newMedia(shown).length < newMedia(history).length)
          draft.notes = [...new Set([...(draft.notes ?? []), REFUSED_NOTE])];
        return draft;
      } catch (error) {
        if (!mayBeAboutMedia(error)) throw error;
        remedies ??= remediesFor(error, shown, this.taken);
        remedy = remedies.shift();
        if (!remedy) throw error;
      }
    }
  }

  private learn({ refused = [], kinds = [], room }: Remedy, shown: readonly Turn[]): void {
    for (const media of refused) this.refused.add(media);
    this.kindsRefused.push(...kinds);
    Object.assign(this.room, room);
    for (const media of shown.flatMap(mediaIn)) {
      this.taken.media.add(media);
      this.taken.kinds.add(mediaOf(media));
    }
  }

  private shown(history: readonly Turn[], remedy: Remedy): Turn[] {
    const room = { ...this.room, ...remedy.room };
    const refusal = (media: Attachment): Reason | undefined => {
      if (isAmong(media, [...this.kindsRefused, ...(remedy.kinds ?? [])])) return 'kind';
      const isRefused = this.refused.has(media) || remedy.refused?.includes(media) || media.data.length > room.size;
      return isRefused ? 'refused' : undefined;
    };
    const { leftOut, outdated } = crowdOut(history, room, (media) => !refusal(media));
    const reasonFor = (media: Attachment): Reason | undefined => (leftOut.has(media) ? 'room' : refusal(media));
    return history.map((turn) => {
      if (turn.kind === 'reply')
        return outdated.has(turn) && hasBoundReasoning(turn)
          ? this.copy(turn, '', { ...turn, replay: undefined })
          : turn;
      const reasons = mediaIn(turn).map((media) => [media, reasonFor(media)] as const);
      const lines = reasons.flatMap(([media, reason]) => (reason ? notShown(media, reason) : []));
      if (!lines.length) return turn;
      const attachments = turn.attachments?.filter((each) => !(mediaOf(each) && reasonFor(each)));
      const change = reasons.map(([, reason]) => reason).join();
      return this.copy(turn, change, { ...turn, text: [turn.text, ...lines].join('\n'), attachments });
    });
  }

  private copy(turn: Turn, change: string, copy: Turn): Turn {
    const known = this.copies.get(turn);
    if (known?.change === change) return known.copy;
    this.copies.set(turn, { change, copy });
    return copy;
  }
}
