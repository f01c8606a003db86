export type { FileChange } from './change.ts';
export { Files } from './files.ts';
