import type { Message, Reply, ToolCall, ToolResult, Trace, Usage } from '@cadre/protocol';
import type { Turn } from '@cadre/providers';
import type { Records } from '@cadre/store';
import type { BackgroundPrompt } from '../requests/background.ts';
import type { Answers } from './answers.ts';
import type { Transcript } from './transcript.ts';

// The three things that the loop works with. All else about a run is behind one of them.

export interface Model {
  /** In tokens, if it is known. */
  window: number | null;
  /** The system prompt and the tools, which are sent with every call. `size` is in characters. */
  prompt: { fingerprint: string; size: number };
  /** `beforeSend` is called before each attempt, and throws to stop the call. */
  answer(history: Turn[], beforeSend: () => void): Promise<Omit<Reply, 'prefix'> & { notes?: string[] }>;
  /** Is called in the transaction that stores a reply. */
  charge(tx: Records, usage: Usage): Promise<void>;
  /** Those that can summarise a history for it, best first. */
  summarisers(): Promise<Summariser[]>;
}

export interface Summariser {
  window: number | null;
  ask(prompt: BackgroundPrompt): Promise<string>;
}

export interface Tool {
  /** Later calls of its reply wait for it: all if it is `writing`, writing ones if `reading`, and its like if `ordered`. */
  order?: 'writing' | 'reading' | 'ordered';
  /** What it throws becomes the call's result. */
  run(args: ToolCall['args'], call: Call): Promise<Outcome>;
}

export type Result = string | (Omit<ToolResult, 'kind' | 'callId' | 'isError'> & { isError?: boolean });

/** A function is run in the transaction that stores its result, so that what it does happens exactly once. */
export type Outcome = Result | ((tx: Records) => Promise<Result>);

export interface Call {
  id: string;
  /** Names this call for good, which its id alone may not. */
  key: string;
  /** What `begin` stored, if the call was under way when a process died. */
  mark: string | undefined;
  /** Stores that the call is under way, in one transaction with whatever `start` does. */
  begin(start: string | ((tx: Records) => Promise<string>)): Promise<string>;
  /** Does a step of the call once: after a restart it gives what `job` gave before, which must be JSON. */
  once<Value extends object>(step: string, job: () => Promise<Value>): Promise<Value>;
  /** How many characters of its result the model can be shown. */
  room: number;
  /** What earlier calls have left, oldest first. The `known` ones leave out what its own reply has only just read. */
  earlier(which?: 'known'): Trace[];
  /** Has `job` done once the result is stored, before any call that waits for this one. */
  afterwards(job: (result: string) => Promise<void>): void;
}

export type Context = NonNullable<Message['context']>;

/** What a role is shown of its run. */
export interface Story {
  transcript: Transcript;
  /** The messages that it has read. Compaction takes them out of the transcript, but not out of here. */
  told: readonly Message[];
  answers: Answers;
}

/** `go-on`: it has been sent mail. `may-end`: unless mail has come. `must-end`: mail is for another run. */
export type Conclusion = 'go-on' | 'may-end' | 'must-end';

/** What a run is for: a colleague's reply, a specialist's brief, a member's task. */
export interface Role {
  /** Looks at mail before the model does. What it gives runs in the transaction that stores the messages. */
  receive(mail: Message[], story: Story): Promise<(tx: Records) => Promise<Message[]>>;
  /** What the model must know before its next call, though no mail has come. */
  news(story: Story): Promise<Message | undefined>;
  /** What a summary must carry besides, given the messages that stay. */
  reminders(records: Records, kept: Message[], story: Story): Promise<Context>;
  /** The model has ended its reply. */
  conclude(story: Story): Promise<Conclusion>;
  /** Ends the run, in the transaction that found its inbox empty. */
  complete(tx: Records, story: Story): Promise<void>;
}
