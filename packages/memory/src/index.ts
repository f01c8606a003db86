export type { CaptureRequest } from './capture/capture.ts';
export type { ImportedFact } from './curate.ts';
export type { Embedder } from './meanings.ts';
export { Memory, type MemoryOptions } from './memory.ts';
