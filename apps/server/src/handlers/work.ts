import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function workHandlers({
  changes,
  board,
}: Cadre): HandlersUnder<'changes' | 'tasks' | 'branches' | 'pull-requests'> {
  return {
    'GET /changes': async ({ query }) => ({ changes: await changes.list(query) }),
    'GET /changes/:id': ({ id }) => changes.show(id),
    'POST /changes/:id': ({ id, body }) => changes.act(id, body),
    'GET /tasks': async ({ query }) => ({ tasks: await board.list(query.cwd) }),
    'POST /tasks': ({ body }) => board.add(body),
    'PATCH /tasks/:id': ({ id, body }) => board.update(id, body),
    'DELETE /tasks/:id': ({ id }) => board.remove(id),
  };
}
