import * as z from 'zod';
import { EFFORTS, NOTE_CATEGORIES } from './vocabulary.ts';

const name = z.string().trim().min(1).max(200);

export const PlannedTask = z.object({
  id: name,
  title: z.string().min(1),
  brief: z.string().default(''),
  member: name.nullish(),
  dependsOn: z.array(name).nullish(),
});
export type PlannedTask = z.infer<typeof PlannedTask>;

export const Phase = z.object({ name: z.string().default('Work'), tasks: z.array(PlannedTask).max(1000) });
export type Phase = z.infer<typeof Phase>;

export const PlannedMember = z.object({
  name,
  agentId: name,
  requirePlan: z.boolean().nullish(),
  model: z.string().nullish(),
  effort: z.enum(EFFORTS).nullish(),
});
export type PlannedMember = z.infer<typeof PlannedMember>;

export const Plan = z.object({
  reasoning: z.string().default(''),
  members: z.array(PlannedMember).min(1).max(64),
  missing: z.array(z.object({ agentId: name, role: z.string().default('') })).nullish(),
  phases: z.array(Phase).min(1).max(100),
});
export type Plan = z.infer<typeof Plan>;

export const Team = z.object({
  id: z.string(),
  leadId: z.string(),
  requestId: z.string(),
  goal: z.string(),
  /** `stalled`: tasks are open, nothing can move and the user has been asked. */
  status: z.enum(['running', 'replanning', 'stalled', 'ended']),
  /** Whether the lead has been told that nothing moves, since a task last did. */
  leadWarned: z.boolean(),
  phases: z.array(z.string()),
  /** The index of the phase under way. */
  phase: z.number(),
  createdAt: z.number(),
});
export type Team = z.infer<typeof Team>;

export const Member = z.object({
  conversationId: z.string(),
  teamId: z.string(),
  name: z.string(),
  plan: z.enum(['not-required', 'required', 'submitted', 'approved']),
  /** What the lead said with its latest verdict. */
  feedback: z.string(),
  stopped: z.boolean(),
});
export type Member = z.infer<typeof Member>;

/** A board card, or a task of a team. */
export const Task = z.object({
  id: z.string(),
  /** What agents call it: the planner's id, or the same as `id`. */
  label: z.string(),
  project: z.string(),
  requestId: z.string(),
  assignerId: z.string(),
  teamId: z.string().nullable(),
  phase: z.number(),
  title: z.string(),
  brief: z.string(),
  agentId: z.string().nullable(),
  member: z.string().nullable(),
  /** Task ids. */
  dependsOn: z.array(z.string()),
  status: z.enum(['pending', 'in_progress', 'completed', 'failed', 'cancelled']),
  /** Why a task in progress is not moving. */
  blocked: z.string().nullable(),
  /** It is blocked because the user interrupted its member, and not by that member's own account. */
  isInterrupted: z.boolean(),
  /** The conversation that works on it. */
  conversationId: z.string().nullable(),
  result: z.string().nullable(),
  createdAt: z.number(),
});
export type Task = z.infer<typeof Task>;

/** An item of team memory, shared by all conversations under one root. */
export const TeamNote = z.object({
  rootId: z.string(),
  category: z.enum(NOTE_CATEGORIES),
  key: z.string(),
  value: z.string(),
  author: z.string(),
  updatedAt: z.number(),
});
export type TeamNote = z.infer<typeof TeamNote>;
