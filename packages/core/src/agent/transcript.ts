import type { Entry, Message, Reply, StoredEntry, ToolResult, Trace } from '@cadre/protocol';
import type { Records } from '@cadre/store';

const PAGE = 200;
const MOST_KEPT = 4;

/** A message, or a reply with what has become of its calls. Compaction cuts only between steps. */
export type Step = { seq: number; runId: string | null } & (
  | { message: Message; reply?: never }
  | { message?: never; reply: Reply; results: Map<string, ToolResult>; marks: Map<string, string> }
);
export type ReplyStep = Extract<Step, { reply: Reply }>;

/** Where the part of a transcript that is still sent to the model begins, if these entries show it. */
function startOfWindow(entries: StoredEntry[]): number | undefined {
  for (const { seq, entry } of entries.toReversed()) {
    if (entry.kind === 'cleared') return seq;
    if (entry.kind === 'message' && entry.keepsFrom !== undefined) return Math.min(entry.keepsFrom, seq);
  }
  return undefined;
}

/** What the calls of these steps have left, oldest first. */
export function tracesOf(steps: readonly Step[]): Trace[] {
  return steps
    .flatMap((step): Trace[] => (step.reply ? [...step.results.values()] : (step.message.traces ?? [])))
    .flatMap(({ seen, folder }) => (seen || folder ? { seen, folder } : []));
}

/** What a conversation has said and been told since it was last cleared or compacted. It is the run's checkpoint. */
export class Transcript {
  /** The long ones that were run last, by conversation. Reading and encoding one again would be most of a message's cost. */
  static readonly #kept = new Map<string, Transcript>();
  #steps: Step[] = [];
  /** The last entry up to which it is known to agree with the journal, and those that have been added since. */
  #latest: number[] = [];

  /** For the conversation's one run, which goes on from the run before where it can. */
  static async forRun(records: Records, conversationId: string): Promise<Transcript> {
    const kept = Transcript.#kept;
    const earlier = kept.get(conversationId);
    kept.delete(conversationId);
    const isUsable = earlier && (await earlier.#catchUp(records, conversationId));
    const transcript = isUsable ? earlier : await Transcript.load(records, conversationId);
    transcript.#latest = transcript.#latest.slice(-1);
    if (transcript.#steps.length >= PAGE) kept.set(conversationId, transcript);
    for (const oldest of kept.keys()) if (kept.size > MOST_KEPT) kept.delete(oldest);
    return transcript;
  }

  static async load(records: Records, conversationId: string): Promise<Transcript> {
    let entries: StoredEntry[] = [];
    for (;;) {
      const page = await records.journal.entries(conversationId, PAGE, entries[0]?.seq);
      entries = [...page, ...entries];
      if (page.length < PAGE || (page[0]?.seq ?? 0) <= (startOfWindow(entries) ?? 0)) break;
    }
    const transcript = new Transcript();
    for (const { seq, runId, entry } of entries) transcript.add(seq, runId, entry);
    return transcript;
  }

  get steps(): readonly Step[] {
    return this.#steps;
  }

  get messages(): Message[] {
    return this.#steps.flatMap(({ message }) => message ?? []);
  }

  saidIn(runId: string): (Message | Reply)[] {
    return this.#steps.filter((step) => step.runId === runId).map((step) => step.message ?? step.reply);
  }

  /** The last step, if it is a reply of this run. */
  openReply(runId: string): ReplyStep | undefined {
    const last = this.#steps.at(-1);
    return last?.reply && last.runId === runId ? last : undefined;
  }

  add(seq: number, runId: string | null, entry: Entry): void {
    this.#latest.push(seq);
    if (entry.kind === 'cleared') this.#steps = [];
    else if (entry.kind === 'reply')
      this.#steps.push({ seq, runId, reply: entry, results: new Map(), marks: new Map() });
    else if (entry.kind === 'message') this.#addMessage({ seq, runId, message: entry }, entry.keepsFrom);
    else if (entry.kind === 'result' || entry.kind === 'started') {
      const step = this.#steps.findLast((earlier): earlier is ReplyStep => earlier.reply !== undefined);
      if (entry.kind === 'result') step?.results.set(entry.callId, entry);
      else step?.marks.set(entry.callId, entry.mark);
    }
  }

  /** False if the journal has entries between its own, or has been cut. */
  async #catchUp(records: Records, conversationId: string): Promise<boolean> {
    const entries = await records.journal.entriesFrom(conversationId, this.#latest[0] ?? 0);
    if (this.#latest.some((seq, at) => entries[at]?.seq !== seq)) return false;
    for (const { seq, runId, entry } of entries.slice(this.#latest.length)) this.add(seq, runId, entry);
    return true;
  }

  #addMessage(step: Step, keepsFrom: number | undefined): void {
    if (keepsFrom === undefined) this.#steps.push(step);
    else
      this.#steps = [
        step,
        ...this.#steps.filter(({ seq, message }) => seq >= keepsFrom && message?.source !== 'summary'),
      ];
  }
}
