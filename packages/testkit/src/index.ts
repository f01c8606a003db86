export { CLOUD_SECRETS, startCloudServer } from './clouds/server.ts';
export { billedInput } from './model/prompt-cache.ts';
export { type ModelServer, startModelServer } from './model/server.ts';
export type { ModelCall, ScriptedReply } from './model/types.ts';
export * from './programs.ts';
