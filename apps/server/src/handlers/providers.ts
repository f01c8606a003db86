import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function providerHandlers({ providers }: Cadre): HandlersUnder<'providers' | 'routing'> {
  return {
    'GET /providers': () => providers.list(),
    'PUT /providers/:id': ({ id, body }) => providers.save(id, body),
    'DELETE /providers/:id': ({ id }) => providers.remove(id),
    'POST /providers/:id/test': ({ id }) => providers.test(id),
    'PUT /routing': ({ body }) => providers.route(body),
  };
}
