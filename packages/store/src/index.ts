export { newId } from './ids.ts';
export { type Lease, tryLease } from './lease.ts';
export type { Records } from './records.ts';
export type { Draft, Job, JobInput, ProjectRecord, Spend } from './schema.ts';
export type { Totals } from './spending.ts';
export { Store } from './store.ts';
