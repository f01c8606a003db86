import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function automationHandlers({ automations, notices }: Cadre): HandlersUnder<'automations' | 'notices'> {
  return {
    'GET /automations': async () => ({ automations: await automations.list(), templates: automations.templates() }),
    'GET /automations/preview': ({ query }) => automations.preview(query),
    'POST /automations': ({ body: { name, ...fields } }) => automations.add(name, fields),
    'PATCH /automations/:id': ({ id, body }) => automations.edit(id, body),
    'DELETE /automations/:id': ({ id }) => automations.remove(id),
    'GET /automations/:id/runs': async ({ id, query }) => ({ runs: await automations.history(id, query.limit) }),
    'POST /automations/:id/runs': ({ id }) => automations.run(id),
    'GET /notices': () => notices.show(),
    'PUT /notices/link': ({ body }) => notices.linkTo(body.publicUrl),
    'POST /notices/services': ({ body }) => notices.add(body),
    'DELETE /notices/services/:id': ({ id }) => notices.remove(id),
    'POST /notices/services/:id/test': ({ id, signal }) => notices.test(id, signal),
  };
}
