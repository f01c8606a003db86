import type { Cadre } from '@cadre/core';
import type { ResponseOf, RouteName, Routes } from '@cadre/protocol';
import type * as z from 'zod';
import { lightened } from './attachments.ts';

type Parsed<Name extends RouteName, Part extends string> =
  Routes[Name] extends Record<Part, infer Schema> ? z.output<Schema> : undefined;

interface Input<Name extends RouteName> {
  id: string;
  query: Parsed<Name, 'query'>;
  body: Parsed<Name, 'body'>;
}

/** A route with nothing to say need give nothing. */
type Output<Name extends RouteName> = string extends keyof ResponseOf<Name> ? unknown : ResponseOf<Name>;

export type Handlers = { [Name in RouteName]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> };

export function handlersFor(cadre: Cadre): Handlers {
  const { projects, conversations, views, requests, approvals, changes, board, agents, providers, spending, memory } =
    cadre;
  return {
    'GET /projects': () => projects.list(),
    'GET /folders': ({ query }) => projects.folders(query.path),
    'GET /project': ({ query }) => projects.describe(query.cwd),
    'GET /project/files': async ({ query }) => ({ files: await projects.findFiles(query.cwd, query.q, query.limit) }),
    'POST /project/trust': ({ body }) => projects.trust(body.cwd, body.fingerprint),
    'PUT /project/gate': ({ body }) => projects.setGate(body.cwd, body.commands),
    'PUT /project/allowed': ({ body }) => projects.setAllowed(body.cwd, body.rules),
    'POST /tour': () => cadre.startTour(),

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
    'POST /conversations/:id/interrupt': ({ id }) => conversations.interrupt(id),
    'POST /conversations/:id/resume': ({ id, body }) => requests.resume(id, body),

    'GET /approvals': async () => ({ approvals: await approvals.waiting() }),
    'POST /approvals/:id': ({ id, body }) => approvals.answer(id, body),

    'GET /changes': async ({ query }) => ({ changes: await changes.list(query) }),
    'GET /changes/:id': ({ id }) => changes.show(id),
    'POST /changes/:id': ({ id, body }) => changes.act(id, body),

    'GET /tasks': async ({ query }) => ({ tasks: await board.list(query.cwd) }),
    'POST /tasks': ({ body }) => board.add(body),
    'PATCH /tasks/:id': ({ id, body }) => board.update(id, body),

    'GET /agents': ({ query }) => ({ agents: agents.roster(query.cwd), templates: agents.templates() }),
    'PUT /agents/:id': ({ id, query, body }) => agents.save(id, body, query.cwd),
    'POST /agents/draft': ({ body }) => agents.draft(body.description),

    'GET /providers': () => providers.list(),
    'PUT /providers/:id': ({ id, body }) => providers.save(id, body),
    'DELETE /providers/:id': ({ id }) => providers.remove(id),
    'POST /providers/:id/test': ({ id }) => providers.test(id),
    'PUT /routing': ({ body }) => providers.route(body),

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
