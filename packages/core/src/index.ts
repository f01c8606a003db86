export { checkGitVersion } from '@cadre/workspace';
export { Cadre } from './cadre.ts';
export { headline } from './clip.ts';
export { usualToolNames } from './tools/offer.ts';
