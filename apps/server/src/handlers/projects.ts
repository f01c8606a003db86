import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function projectHandlers(cadre: Cadre): HandlersUnder<'project' | 'folders' | 'tour'> {
  const { projects } = cadre;
  return {
    'GET /projects': () => projects.list(),
    'GET /folders': ({ query }) => projects.folders(query.path),
    'GET /project': ({ query }) => projects.describe(query.cwd),
    'GET /project/files': async ({ query }) => ({ files: await projects.findFiles(query.cwd, query.q, query.limit) }),
    'POST /project/trust': ({ body }) => projects.trust(body.cwd, body.fingerprint),
    'PUT /project/gate': ({ body }) => projects.setGate(body.cwd, body.commands),
    'PUT /project/allowed': ({ body }) => projects.setAllowed(body.cwd, body.rules),
    'POST /tour': () => cadre.startTour(),
  };
}
