import * as z from 'zod';
import { PullRequest } from './branches.ts';
import { AUTOMATION_TOPICS, NOTIFY_TYPES } from './config.ts';
import { Status } from './records.ts';

/** One run of an automation: a new conversation on a branch of its own. */
export const AutomationRun = z.object({
  id: z.string(),
  automation: z.string(),
  /** What it is for, which has no second run: a slot, an issue, a commit whose checks fail, a pull request's head, or a click. */
  occasion: z.string(),
  /** Null if it could not start, which `problem` explains. */
  conversationId: z.string().nullable(),
  requestId: z.string().nullable(),
  problem: z.string().nullable(),
  /** What its branch began on. */
  base: z.string().nullable(),
  startedAt: z.number(),
});
export type AutomationRun = z.infer<typeof AutomationRun>;

export const AutomationRunSummary = AutomationRun.pick({ id: true, startedAt: true, problem: true }).extend({
  title: z.string(),
  status: Status,
  /** Null if it could not start, or has been deleted. */
  conversationId: z.string().nullable(),
  /** A run that changed nothing has none. */
  branch: z.object({ id: z.string(), name: z.string() }).nullable(),
  pullRequest: PullRequest.nullable(),
  costUsd: z.number(),
});
export type AutomationRunSummary = z.infer<typeof AutomationRunSummary>;

/** An automation as the config has it. */
const Written = z.object({
  project: z.string(),
  schedule: z.string().optional(),
  timezone: z.string().optional(),
  about: z.enum(AUTOMATION_TOPICS).optional(),
  label: z.string().optional(),
  agent: z.string().optional(),
  message: z.string().optional(),
  base: z.string().optional(),
  pr: z.boolean(),
  enabled: z.boolean(),
});

export const AutomationSummary = Written.extend({
  name: z.string(),
  /** When it runs, in words. */
  when: z.string(),
  /** In the past while a slot waits for the last run, or for `cadre serve`. */
  nextRunAt: z.number().nullable(),
  /** Why it cannot run. */
  problem: z.string().nullable(),
  runCount: z.number(),
  lastRun: AutomationRunSummary.nullable(),
});
export type AutomationSummary = z.infer<typeof AutomationSummary>;

export const AutomationTemplate = Written.omit({ project: true, enabled: true }).extend({
  name: z.string(),
  title: z.string(),
  summary: z.string(),
});
export type AutomationTemplate = z.infer<typeof AutomationTemplate>;

const setting = z.string().max(500).nullish();

/** What is left out stays as it is; null removes it. */
export const AutomationEdit = z.strictObject({
  project: z.string().max(4096).optional(),
  schedule: setting,
  timezone: setting,
  about: z.enum(AUTOMATION_TOPICS).nullish(),
  label: setting,
  agent: setting,
  message: z.string().max(100_000).nullish(),
  base: setting,
  pr: z.boolean().optional(),
  enabled: z.boolean().optional(),
});
export type AutomationEdit = z.infer<typeof AutomationEdit>;

/** Its address and token are secret, and are never sent back. */
export const NoticeService = z.object({
  id: z.string(),
  type: z.enum(NOTIFY_TYPES),
  /** Or the variable that stands for its address, if that is not set. */
  host: z.string(),
  problem: z.string().nullable(),
});
export type NoticeService = z.infer<typeof NoticeService>;

export const NewNoticeService = z.strictObject({
  type: z.enum(NOTIFY_TYPES),
  url: z.string().trim().max(2000),
  token: z.string().trim().max(10_000).optional(),
});
