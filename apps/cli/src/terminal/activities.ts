import { headline } from '@cadre/core';
import { argument, type CadreEvent, type Conversation, type Entry, type ToolCall } from '@cadre/protocol';
import { AWAITED } from './changes.ts';

/** The most telling first. */
const MAIN_ARGUMENTS = 'command pattern path url question title task to member name id'.split(' ');

export function describeCall({ name, args }: Pick<ToolCall, 'name' | 'args'>): string {
  if (name === 'use_tool' && typeof args.name === 'string')
    return describeCall({ name: headline(args.name), args: Object(args.args ?? args.arguments) });
  const main = MAIN_ARGUMENTS.map((each) => argument(args, each)).find(Boolean);
  return `${name} ${headline([argument(args, 'agentId'), main].filter(Boolean).join(': '))}`.trim();
}

export function nameOf({ kind, title, agentId, pickedModel }: Conversation): string {
  if (kind === 'attempt') return `${agentId} (${pickedModel ?? 'attempt'})`;
  return kind === 'member' ? title : agentId;
}

const WAITING = 'waiting for its model';

interface Activity {
  /** What it does while no call is open. */
  state: string;
  calls: ToolCall[];
  since: number;
}

function after(entry: Entry, calls: ToolCall[]): Omit<Activity, 'since'> {
  if (entry.kind === 'reply') return { state: entry.calls.length > 0 ? 'thinking' : 'finishing', calls: entry.calls };
  return { state: 'thinking', calls: calls.filter(({ id }) => entry.kind !== 'result' || id !== entry.callId) };
}

/** What each running conversation is doing now. */
export class Activities {
  readonly #running = new Map<string, Activity>();

  take({ type, data, conversationId }: CadreEvent): void {
    const known = this.#running.get(conversationId);
    const begin = (activity: Omit<Activity, 'since'>): void =>
      void this.#running.set(conversationId, { ...activity, since: Date.now() });
    if (type === 'run' && data.endedAt !== null) this.#running.delete(conversationId);
    else if (type === 'run' && !known) begin({ state: 'thinking', calls: [] });
    if (!known) return;
    if (type === 'entry' && data.kind !== 'started') begin(after(data, known.calls));
    if (type === 'delta') known.state = data.channel === 'text' ? 'writing' : 'thinking';
    if (type === 'run' && Boolean(data.wait) !== (known.state === WAITING) && data.endedAt === null)
      begin({ state: data.wait ? WAITING : 'thinking', calls: [] });
    if (type === 'change' && data.status === 'verifying')
      begin({ state: data.awaits ? AWAITED[data.awaits] : 'verifying its work', calls: [] });
  }

  of(conversationId: string): string | undefined {
    const activity = this.#running.get(conversationId);
    if (!activity) return undefined;
    const [call, ...others] = activity.calls;
    const more = others.length > 0 ? ` and ${others.length} more` : '';
    const seconds = Math.floor((Date.now() - activity.since) / 1000);
    return `${call ? describeCall(call) : activity.state}${more} (${seconds} s)`;
  }
}
