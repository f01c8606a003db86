export { findCheckout } from './checkout.ts';
export { type Gate, runGate, type Setup } from './gate/run-gate.ts';
export { suggestGate } from './gate/suggest-gate.ts';
export { checkGitVersion } from './plumbing/git.ts';
export type { WorktreePool } from './pool/pool.ts';
export { LandingQueue } from './queue/landing-queue.ts';
export type { Piece, Verdict } from './queue/piece.ts';
export { Repository } from './repository.ts';
