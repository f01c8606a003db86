export { unlessAborted } from './pacing/waiting.ts';
export { PRESETS } from './presets.ts';
export { Providers } from './providers.ts';
export type { ModelAnswer, ModelRequest, Models, ToolSpec, Turn } from './types.ts';
