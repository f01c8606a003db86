import type { Trace } from '@cadre/protocol';

export type Knowledge = 'none' | 'outdated' | 'part' | 'whole';

/** How much of this version of a file the model has been shown. */
export function knowledgeOf(traces: Trace[], path: string, fingerprint: string | undefined): Knowledge {
  const sights = traces.flatMap(({ seen }) => (seen?.path === path ? seen : []));
  if (!fingerprint || sights.length === 0) return 'none';
  if (sights.at(-1)?.fingerprint !== fingerprint) return 'outdated';
  const parts = sights.filter((sight) => sight.fingerprint === fingerprint).map(({ part }) => part);
  let covered = 0;
  for (const part of parts.sort((a, b) => (a?.start ?? 0) - (b?.start ?? 0))) {
    if (!part || (part.start <= covered && part.end >= part.size)) return 'whole';
    if (part.start <= covered) covered = Math.max(covered, part.end);
  }
  return 'part';
}
