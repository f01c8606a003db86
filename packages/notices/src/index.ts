export type { Notice } from './formats.ts';
export { sendNotice } from './send.ts';
