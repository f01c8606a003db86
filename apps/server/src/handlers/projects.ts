import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function projectHandlers(cadre: Cadre): HandlersUnder<'project' | 'folders' | 'tour'> {
  const { projects } = cadre;
  const startedIn = process.cwd();
  return {
    'GET /projects': () => projects.list(startedIn),
    'GET /folders': ({ query }) => projects.folders(query.path),
    'GET /project': ({ query }) => projects.describe(query.cwd),
    'DELETE /project': ({ body }) => cadre.removeProject(body.cwd, body.withConversations),
    'GET /project/files': async ({ query }) => ({ files: await projects.findFiles(query.cwd, query.q, query.limit) }),
    'GET /project/commands': async ({ query }) => ({ commands: projects.commands(query.cwd) }),
    'POST /project/trust': ({ body }) => projects.trust(body.cwd, body.fingerprint),
    'DELETE /project/trust': ({ body }) => projects.revokeTrust(body.cwd),
    'PUT /project/gate': ({ body }) => projects.setGate(body.cwd, body.commands),
    'PATCH /project/gate': ({ body }) => projects.editCheck(body.cwd, body.checkId, body.line),
    'POST /project/gate/trial': ({ body, signal }) => projects.tryGate(body.cwd, signal),
    'PUT /project/landing': ({ body }) => projects.setLanding(body.cwd, body.landing),
    'PUT /project/reviewers': ({ body }) => projects.setReviewers(body.cwd, body.reviewers),
    'DELETE /project/allowed': ({ body }) => projects.removeRule(body.cwd, body.rule),
    'POST /tour': () => cadre.startTour(),
  };
}
