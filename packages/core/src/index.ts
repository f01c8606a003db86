export { checkGitVersion } from '@cadre/workspace';
export { Cadre } from './api/cadre.ts';
export { headline } from './base/text.ts';
export { gateOutput, summariseGate } from './changes/wording.ts';
export { startWorker } from './host/worker.ts';
export { usualToolNames } from './tools/offer.ts';
