import * as z from 'zod';
import { Answer } from './approvals.ts';
import { EFFORTS } from './vocabulary.ts';

export const Usage = z.object({
  /** The whole prompt, cached tokens included. */
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export const EffortFit = z.object({ requested: z.enum(EFFORTS).nullable(), used: z.enum(EFFORTS).nullable() });
export type EffortFit = z.infer<typeof EffortFit>;

export const Attachment = z.object({ name: z.string().max(255), mediaType: z.string().max(255), data: z.base64() });
export type Attachment = z.infer<typeof Attachment>;

export const CommandEnd = z.object({
  id: z.string(),
  /** The start of its command line. */
  line: z.string(),
  /** `stopped`: by its agent, or with its request or Cadre. `failed`: it could not be run. */
  ending: z.enum(['exited', 'killed', 'stopped', 'failed']),
  exitCode: z.number().nullable(),
});
export type CommandEnd = z.infer<typeof CommandEnd>;

/** What a call leaves for later ones to go by. */
const Trace = z.object({
  /** The file that it showed or wrote, as the model now knows it: whole, or bytes `start` to `end` of `size`. */
  seen: z
    .object({
      path: z.string(),
      fingerprint: z.string(),
      part: z.object({ start: z.number(), end: z.number(), size: z.number() }).optional(),
    })
    .optional(),
  /** The folder in which later commands start, after a `cd`. */
  folder: z.string().optional(),
});
export type Trace = z.infer<typeof Trace>;

/** Words that set work going, kept beside a summary that may have lost them. */
const Asked = z.object({ requestId: z.string().nullable(), text: z.string() });
export type Asked = z.infer<typeof Asked>;

/** Anything that an agent is told. */
export const Message = z.object({
  kind: z.literal('message'),
  source: z.enum(['user', 'brief', 'handoff', 'task', 'mail', 'result', 'gate', 'hook', 'notice', 'summary', 'forge']),
  text: z.string(),
  /** The name of the agent or member who wrote it. */
  from: z.string().optional(),
  /** The conversation that it came from. */
  conversationId: z.string().optional(),
  /** The background command that has ended. */
  command: CommandEnd.optional(),
  /** It is `/compact`, which is for Cadre and not for the model. */
  isCommand: z.boolean().optional(),
  /** It was written to a whole team. */
  isBroadcast: z.boolean().optional(),
  attachments: z.array(Attachment).optional(),
  /** What the model is given beside the text, by section: the date, the roster, the mode, recall. */
  context: z.record(z.string(), z.string()).optional(),
  /** The facts that recall attached. */
  recalled: z.array(z.object({ id: z.string(), text: z.string() })).optional(),
  /** On a summary: the first entry that it does not replace. */
  keepsFrom: z.number().optional(),
  /** On a summary: those of the calls that it replaces. */
  traces: z.array(Trace).optional(),
  /** On a summary: the latest requests among the messages that it replaces. */
  asked: z.array(Asked).optional(),
});
export type Message = z.infer<typeof Message>;

export const ToolCall = z.object({
  /** Unique within the conversation. */
  id: z.string(),
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** Why the call must not run; its `args` are then empty. */
  broken: z.enum(['truncated', 'malformed']).optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Reply = z.object({
  kind: z.literal('reply'),
  text: z.string(),
  /** The readable part of the model's reasoning. */
  reasoning: z.string().optional(),
  calls: z.array(ToolCall),
  /** `unfinished`: the model paused or met its output limit, and should go on. */
  stop: z.enum(['done', 'unfinished', 'refused']),
  provider: z.string(),
  model: z.string(),
  effort: EffortFit,
  usage: Usage,
  /** What only the provider that produced the reply may be sent back: signatures, sealed reasoning. */
  replay: z.unknown().optional(),
  /** Identifies the system prompt, tools and history start to which `replay` is bound. */
  prefix: z.string(),
});
export type Reply = z.infer<typeof Reply>;

export const ToolResult = z.object({
  kind: z.literal('result'),
  callId: z.string(),
  text: z.string(),
  isError: z.boolean(),
  /** Images and PDFs that the model is shown with the text. */
  attachments: z.array(Attachment).optional(),
  ...Trace.shape,
  /** The file that the call changed, also if the model has not seen it. */
  changed: z.string().optional(),
  /** The command that the call left running in the background. A message with this `command` tells of its end. */
  commandId: z.string().optional(),
  /** What the user said to the call's question or plan. */
  answer: Answer.optional(),
  /** The conversation that the call started or wrote to. */
  conversationId: z.string().optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

/** Stored before a call that must not be repeated blindly after a crash; and for one step of a call, as `callId/step`. */
export const CallStarted = z.object({ kind: z.literal('started'), callId: z.string(), mark: z.string() });

/** Nothing before this entry is sent to the model again. */
export const Cleared = z.object({ kind: z.literal('cleared') });

/** The entries from `from` up to this one have been taken out. */
export const Rewound = z.object({ kind: z.literal('rewound'), from: z.number() });

/** What had been shown of a reply when it was stopped. No model is sent it. */
export const Fragment = z.object({ kind: z.literal('fragment'), text: z.string() });

export const Entry = z.discriminatedUnion('kind', [
  Message,
  Reply,
  ToolResult,
  CallStarted,
  Cleared,
  Rewound,
  Fragment,
]);
export type Entry = z.infer<typeof Entry>;

export const StoredEntry = z.object({ seq: z.number(), at: z.number(), runId: z.string().nullable(), entry: Entry });
export type StoredEntry = z.infer<typeof StoredEntry>;
