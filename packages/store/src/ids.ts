import { randomInt } from 'node:crypto';

const SERIALS_PER_MS = 1296;
let lastTick = 0;

/** Keeps the order of ids when the clock steps back, or another process's is ahead. */
export function keepIdsAfter(time: number): void {
  lastTick = Math.max(lastTick, (time + 1) * SERIALS_PER_MS);
}

/** The time that ids have reached, which is the clock's unless that has stepped back. */
export function steadyNow(): number {
  return Math.max(Date.now(), Math.floor(lastTick / SERIALS_PER_MS));
}

/** Short, and sorting in the order in which they were made. */
export function newId(): string {
  lastTick = Math.max(lastTick + 1, Date.now() * SERIALS_PER_MS);
  return lastTick.toString(36).padStart(11, '0') + randomInt(36 ** 3, 36 ** 4).toString(36);
}

/** When an id was made. */
export function timeOf(id: string): number {
  return Math.floor(Number.parseInt(id.slice(0, 11), 36) / SERIALS_PER_MS);
}
