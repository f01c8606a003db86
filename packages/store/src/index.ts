export { newId, steadyNow } from './ids.ts';
export { type Lease, tryLease } from './lease.ts';
export type { TermCount } from './memory/fact-index.ts';
export type { Passage } from './memory/transcripts.ts';
export type { IndexedFact, Shelves, Tombstone } from './memory-schema.ts';
export type { Records } from './records.ts';
export type { Job, JobInput, ProjectRecord, Spend } from './schema.ts';
export type { Totals } from './spending.ts';
export { Store } from './store.ts';
