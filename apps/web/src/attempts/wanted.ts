import type { Attempts } from '@cadre/protocol';
import { useKept } from '../lib/kept.ts';

export function attemptsKeyOf(draftId: string): string {
  return `attempts ${draftId}`;
}

/** The attempts that a draft's message is to get. */
export function useWantedAttempts(draftId: string): [Attempts | undefined, (attempts: Attempts | undefined) => void] {
  return useKept<Attempts | undefined>(attemptsKeyOf(draftId), undefined);
}
