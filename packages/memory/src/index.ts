export type { CaptureRequest } from './capture/capture.ts';
export type { ImportedFact } from './curate.ts';
export { Memory, type MemoryOptions } from './memory.ts';
export type { Embedder } from './recall/meanings.ts';
