import { randomInt } from 'node:crypto';

const SERIALS_PER_MS = 1296;
let lastTick = 0;

/** Short, and sorting in the order in which they were made. */
export function newId(): string {
  lastTick = Math.max(lastTick + 1, Date.now() * SERIALS_PER_MS);
  return lastTick.toString(36).padStart(11, '0') + randomInt(36 ** 3, 36 ** 4).toString(36);
}
