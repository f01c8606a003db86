export type { FileChange } from './change.ts';
export { hasChangedSince } from './changed-since.ts';
export { Files } from './files.ts';
