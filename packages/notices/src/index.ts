export type { Notice } from './formats.ts';
export { PassingFailure, sendNotice } from './send.ts';
