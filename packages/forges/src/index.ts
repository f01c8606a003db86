export { NoToken, Unavailable } from './errors.ts';
export { Forges } from './forges.ts';
export type { Check, Feedback, Forge, Issue, NewPull, Pull, Remark } from './types.ts';
