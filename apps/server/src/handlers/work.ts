import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function workHandlers({
  changes,
  board,
  branches,
  pullRequests,
}: Cadre): HandlersUnder<'changes' | 'tasks' | 'branches' | 'pull-requests'> {
  return {
    'GET /changes': async ({ query }) => ({ changes: await changes.list(query) }),
    'GET /changes/:id': ({ id }) => changes.show(id),
    'POST /changes/:id': ({ id, body }) => changes.act(id, body),
    'GET /branches': async ({ query }) => ({ branches: await branches.list(query) }),
    'GET /branches/choices': ({ query }) => branches.choices(query),
    'GET /branches/:id': ({ id }) => branches.show(id),
    'POST /branches/:id': ({ id, body }) => branches.act(id, body),
    'DELETE /branches/:id': ({ id }) => branches.forget(id),
    'POST /pull-requests': ({ body }) => pullRequests.takeUp(body),
    'POST /pull-requests/sync': ({ body }) => pullRequests.sync(body),
    'GET /tasks': async ({ query }) => ({ tasks: await board.list(query.cwd) }),
    'POST /tasks': ({ body }) => board.add(body),
    'PATCH /tasks/:id': ({ id, body }) => board.update(id, body),
    'DELETE /tasks/:id': ({ id }) => board.remove(id),
  };
}
