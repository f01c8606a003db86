import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function settingHandlers(
  cadre: Cadre,
): HandlersUnder<'agents' | 'forges' | 'workers' | 'usage' | 'budget' | 'memories'> {
  const { projects, agents, forges, spending, memory } = cadre;
  return {
    'GET /agents': ({ query }) => ({ agents: agents.roster(query.cwd), templates: agents.templates() }),
    'PUT /agents/:id': ({ id, query, body }) => agents.save(id, body, query.cwd),
    'DELETE /agents/:id': ({ id, query }) => agents.remove(id, query.cwd),
    'POST /agents/draft': ({ body }) => agents.draft(body.description),
    'GET /forges': () => ({ forges: forges.list() }),
    'PUT /forges/:id': ({ id, body }) => forges.save(id, body),
    'DELETE /forges/:id': ({ id }) => forges.remove(id),
    'GET /workers': () => cadre.listWorkers(),
    'GET /usage': ({ query }) => spending.overLast(query.days),
    'PUT /budget': ({ body }) => spending.setBudget(body),
    'GET /memories': async ({ query: { cwd, ...query } }) => ({
      memories: await memory.list({ ...query, project: cwd && projects.pathOf(cwd) }),
    }),
    'POST /memories': ({ body }) => memory.import(body.memories),
    'PATCH /memories/:id': ({ id, body }) => memory.edit(id, body.text),
    'DELETE /memories/:id': ({ id }) => memory.forget(id),
  };
}
