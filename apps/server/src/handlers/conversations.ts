import type { Cadre } from '@cadre/core';
import { lightened } from '../attachments.ts';
import type { HandlersUnder } from './handler.ts';

export function conversationHandlers({
  conversations,
  views,
  requests,
  approvals,
}: Cadre): HandlersUnder<'conversations' | 'halts' | 'approvals'> {
  return {
    'GET /conversations': async ({ query }) => ({ conversations: await views.list(query) }),
    'POST /conversations': async ({ body }) => ({ id: (await conversations.create(body)).id }),
    'GET /conversations/:id': ({ id }) => requests.report(id),
    'PATCH /conversations/:id': ({ id, body }) => conversations.update(id, body),
    'GET /conversations/:id/transcript': async ({ id, query }) => {
      const page = await views.transcript(id, query);
      return { ...page, entries: page.entries.map((stored) => ({ ...stored, entry: lightened(stored.entry) })) };
    },
    'GET /conversations/:id/overview': ({ id }) => views.overview(id),
    'POST /conversations/:id/messages': async ({ id, body }) => ({ requestId: await conversations.send(id, body) }),
    'POST /conversations/:id/interrupt': ({ id, query }) => conversations.interrupt(id, query.requestId),
    'POST /conversations/:id/rewind': ({ id, body }) => conversations.rewind(id, body),
    'DELETE /conversations/:id': ({ id }) => conversations.remove(id),
    'POST /conversations/:id/resume': async ({ id, body }) => ({ requestId: await requests.resume(id, body) }),
    'GET /halts': async () => ({ halts: await requests.halts() }),
    'GET /approvals': async () => ({ approvals: await approvals.waiting() }),
    'POST /approvals/:id': ({ id, body }) => approvals.answer(id, body),
  };
}
