import { SECRET_MASK } from '@cadre/protocol';
import type { IndexedFact, Records } from '@cadre/store';
import { fingerprintOf, searchedShelves } from '../facts.ts';
import { oneLine } from '../text/fence.ts';

/** Where a shown text leaves something out. A cut through a character leaves a replacement mark. */
const GAP = /[…\ufffd]/;

/** Whether the fact still says what was shown of it, which may have been cut or masked. */
function stillSays({ text }: IndexedFact, shown: string): boolean {
  const partsOf = (line: string): string[] => line.replaceAll('&lt;', '<').replaceAll(SECRET_MASK, '…').split(GAP);
  const [now, parts] = [partsOf(oneLine(text)).join('…'), partsOf(shown)];
  return parts.length === 1 ? now === parts[0] : parts.every((part) => now.includes(part));
}

/** Of the facts that a conversation was shown: those that say something else by now, and the ids of those that are gone. */
export async function outdatedAmong(
  { facts }: Records,
  shown: ReadonlyMap<string, string>,
  project: string,
): Promise<{ corrected: IndexedFact[]; withdrawn: string[] }> {
  if (shown.size === 0) return { corrected: [], withdrawn: [] };
  const shelves = searchedShelves(project);
  const visibleWith = async (key: 'id' | 'fingerprint', values: string[]): Promise<IndexedFact[]> =>
    (await facts.withAny(key, values)).filter(({ shelf }) => shelves.includes(shelf));
  const stored = await visibleWith('id', [...shown.keys()]);
  const gone = [...shown]
    .filter(([id]) => !stored.some((fact) => fact.id === id))
    .map(([id, text]) => ({ id, fingerprint: fingerprintOf(text) }));
  // One that was merged with its duplicate still holds, under another id.
  const twins = await visibleWith(
    'fingerprint',
    gone.map(({ fingerprint }) => fingerprint),
  );
  return {
    corrected: stored.filter((fact) => !stillSays(fact, shown.get(fact.id) ?? '')),
    withdrawn: gone.flatMap(({ id, fingerprint }) =>
      twins.some((twin) => twin.fingerprint === fingerprint) ? [] : id,
    ),
  };
}
