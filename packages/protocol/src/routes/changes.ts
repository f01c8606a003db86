import * as z from 'zod';
import { Change, ChangeAction } from '../changes.ts';
import { Standings } from '../opinions.ts';
import { count, maybeInProject, type Route } from './route.ts';

export const changeRoutes = {
  'GET /changes': {
    summary: 'Pieces of work, latest first',
    query: maybeInProject.extend({ status: Change.shape.status.optional(), limit: count(100, 1000) }),
    response: z.object({ changes: z.array(Change) }),
  },
  'GET /changes/:id': {
    summary: 'A piece of work with its unified diff',
    response: z.object({ change: Change, diff: z.string(), contest: Standings.optional() }),
  },
  'POST /changes/:id': {
    summary: 'Lands, retries, discards, branches or undoes a piece of work',
    body: ChangeAction,
    response: z.object({ change: Change, outcome: z.string() }),
  },
} as const satisfies Record<string, Route>;
