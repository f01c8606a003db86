import * as z from 'zod';
import { MOST_ATTEMPTS } from './vocabulary.ts';

/** What a reviewer objects to, on a line of the new file if it names one. */
export const Finding = z.object({ path: z.string().optional(), line: z.number().optional(), text: z.string() });
export type Finding = z.infer<typeof Finding>;

/** One reviewer's reading of one version of a change. */
export const Review = z.object({
  agent: z.string(),
  conversationId: z.string(),
  /** The tree that the writer submitted. */
  submitted: z.string(),
  /** That work on its target, which is what the reviewer reads. */
  merged: z.string(),
  verdict: z.enum(['pending', 'approved', 'rejected', 'failed']),
  findings: z.array(Finding),
});
export type Review = z.infer<typeof Review>;

/** How often to do one task, or on which models. */
export const Attempts = z.union([
  z.int().min(1).max(MOST_ATTEMPTS),
  z.array(z.string().trim().min(1).max(500)).min(1).max(MOST_ATTEMPTS),
]);
export type Attempts = z.infer<typeof Attempts>;

/** Attempts at one task, of which one lands. Each is a conversation below `conversationId`. */
export const Contest = z.object({
  id: z.string(),
  conversationId: z.string(),
  requestId: z.string(),
  task: z.string(),
  attempts: z.array(z.string()),
  /** When each one's work passed the gate, if it has. */
  green: z.record(z.string(), z.number()),
  isDecided: z.boolean(),
  /** Null if none was green. It follows a swap. */
  chosen: z.string().nullable(),
  reason: z.string(),
  createdAt: z.number(),
});
export type Contest = z.infer<typeof Contest>;

/** How one attempt has fared. */
export const Attempt = z.object({
  conversationId: z.string(),
  /** As `provider/model`. Null until it is known. */
  model: z.string().nullable(),
  changeId: z.string().nullable(),
  isGreen: z.boolean(),
  isChosen: z.boolean(),
  costUsd: z.number(),
  startedAt: z.number().nullable(),
  /** The wait for its rivals does not count. */
  endedAt: z.number().nullable(),
});
export type Attempt = z.infer<typeof Attempt>;

/** A contest with its attempts side by side. */
export const Standings = Contest.omit({ green: true, chosen: true }).extend({ attempts: z.array(Attempt) });
export type Standings = z.infer<typeof Standings>;
