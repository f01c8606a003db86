import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function providerHandlers({ providers }: Cadre): HandlersUnder<'providers' | 'routing'> {
  return {
    'GET /providers': () => providers.glance(),
    'PUT /providers/:id': ({ id, body }) => providers.save(id, body),
    'DELETE /providers/:id': ({ id }) => providers.remove(id),
    'PUT /providers/:id/models': ({ id, body }) => providers.saveModel(id, body),
    'DELETE /providers/:id/models': ({ id, query }) => providers.removeModel(id, query.model),
    'POST /providers/:id/test': ({ id, signal }) => providers.test(id, signal),
    'PUT /routing': ({ body }) => providers.route(body),
  };
}
