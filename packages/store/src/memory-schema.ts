import type { Fact } from '@cadre/protocol';

export interface IndexedFact extends Fact {
  /** Its place in the order of learning. */
  seq: number;
  /** Names the group of facts that are visible together. Lower-case letters and digits only. */
  shelf: string;
  /** Equal for duplicates. */
  fingerprint: string;
  /** Its search terms in order, separated by spaces. */
  terms: string;
}

/** What is left of a fact that must not come back. It holds a hash, not the text. */
export interface Tombstone {
  gist: string;
  shelf: string;
  reason: 'forgotten' | 'corrected';
}

/** The shelves to look at; undefined means all of them. */
export type Shelves = readonly string[] | undefined;

export interface MemorySchema {
  facts: IndexedFact;
  vocabulary: { term: string; shelf: string; facts: number };
  tombstones: Tombstone;
  embeddings: { seq: number; model: string; shelf: string; signs: Uint8Array; vector: Uint8Array };
  transcriptCursor: { seq: number };
}
