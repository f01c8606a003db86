import type { Attachment } from '@cadre/protocol';
import { mediaIn } from '../parts.ts';
import type { Turn } from '../types.ts';

/** How much media one request may hold. The size is that of the base64. */
export interface Room {
  count: number;
  size: number;
  /** The characters that the files of one message may take as text. */
  text: number;
}

const USUAL_WINDOW = 128_000;

/** Past 20 images Anthropic refuses any that is over 2,000 pixels, and it takes 32 MB in all. Text gets half a window. */
export const usualRoom = (window: number | null): Room => ({
  count: 20,
  size: 20_000_000,
  text: (window ?? USUAL_WINDOW) * 2,
});

export const sizeOf = (media: Attachment[]): number => media.reduce((size, { data }) => size + data.length, 0);

export interface Crowding {
  leftOut: Set<Attachment>;
  /** The replies that saw something which has since been left out. */
  outdated: Set<Turn>;
}

/**
 * When the room is full, media go until it is half empty: those of tools before the user's, the oldest first, and
 * unseen ones only if they must. So the prompt cache is lost seldom, and a restart comes to the same choice.
 */
export function crowdOut(history: readonly Turn[], room: Room, isSent: (media: Attachment) => boolean): Crowding {
  const crowding: Crowding = { leftOut: new Set(), outdated: new Set() };
  const kept: { media: Attachment; at: number }[] = [];
  const exceeds = (share: number): boolean =>
    kept.length > room.count * share || sizeOf(kept.map(({ media }) => media)) > room.size * share;
  let answered = -1;
  for (const [index, turn] of history.entries()) {
    if (turn.kind === 'reply') answered = index;
    const added = mediaIn(turn).filter(isSent);
    kept.push(...added.map((media) => ({ media, at: index })));
    if (!added.length || !exceeds(1)) continue;
    const rank = (at: number): number => (at > answered ? 2 : history[at]?.kind === 'message' ? 1 : 0);
    kept.sort((a, b) => rank(a.at) - rank(b.at) || a.at - b.at);
    for (let next = kept[0]; next && exceeds(next.at > answered ? 1 : 0.5); next = kept[0]) {
      kept.shift();
      crowding.leftOut.add(next.media);
      for (const later of history.slice(next.at, index)) if (later.kind === 'reply') crowding.outdated.add(later);
    }
  }
  return crowding;
}
