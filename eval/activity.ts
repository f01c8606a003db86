import { join } from 'node:path';
import type { Entry, ToolCall } from '@cadre/protocol';
import { connect } from '../packages/store/src/driver.ts';

export interface Activity {
  /** The replies of every agent's model. */
  turns: number;
  calls: (ToolCall & { output: string; hasFailed: boolean })[];
}

/** What the agents of a home have done, in the order in which their calls ended. */
export function activityIn(home: string): Activity {
  const db = connect(join(home, 'cadre.db'), { fileMustExist: true });
  const rows = db
    .prepare<[], { conversationId: string; data: string }>("select * from events where type = 'entry' order by seq")
    .all();
  db.close();

  const activity: Activity = { turns: 0, calls: [] };
  const asked = new Map<string, ToolCall>();
  for (const { conversationId, data } of rows) {
    const entry: Entry = JSON.parse(data);
    if (entry.kind === 'reply') {
      activity.turns += 1;
      for (const call of entry.calls) asked.set(`${conversationId} ${call.id}`, call);
    } else if (entry.kind === 'result') {
      const call = asked.get(`${conversationId} ${entry.callId}`);
      if (call) activity.calls.push({ ...call, output: entry.text, hasFailed: entry.isError });
    }
  }
  return activity;
}
