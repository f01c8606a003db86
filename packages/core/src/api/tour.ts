import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { newId } from '@cadre/store';
import { locate, repositoryAt } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { SAMPLE_FILES } from '../tour/sample.ts';
import { TOUR_BRANCH, TOUR_REQUEST } from '../tour/script.ts';
import { isTour, toursFolder } from '../tour/settings.ts';
import type { Conversations } from './conversations.ts';

export interface Tour {
  id: string;
  project: string;
  branch: string;
  requestId: string;
}

/** The sample has an identity of its own, since its user may have none yet, or one that signs. */
const MAKE_REPOSITORY = [
  'git init -q --template=',
  'git symbolic-ref HEAD refs/heads/main',
  'git config user.name Cadre',
  'git config user.email tour@example.com',
  'git config commit.gpgSign false',
  'git add -A',
  "git commit -qm 'Split a bill'",
].join(' && ');

async function makeSample({ places, shell }: Services): Promise<string> {
  const cwd = join(toursFolder(places), newId(), 'bill-splitter');
  mkdirSync(cwd, { recursive: true });
  for (const [name, content] of Object.entries(SAMPLE_FILES)) writeFileSync(join(cwd, name), content);
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const { exitCode, output } = await shell.run({ command: MAKE_REPOSITORY, cwd, env, timeoutMs: 30_000 });
  if (exitCode !== 0) throw new CadreError('workspace-error', `The tour needs git, which failed: ${output}`);
  return cwd;
}

/** That of an earlier tour that played on a branch, and so left `main` as it was. */
async function earlierSample({ places, store: { read } }: Services): Promise<string | undefined> {
  for (const { path: project } of await read.projects.all({})) {
    if (!isTour(places, { project }) || !existsSync(join(project, '.git'))) continue;
    if ((await read.conversations.all({ project })).some(({ branch }) => branch)) return project;
  }
  return undefined;
}

/** Each tour plays on a new branch of the same sample. */
export async function startTour(services: Services, conversations: Conversations): Promise<Tour> {
  const cwd = (await earlierSample(services)) ?? (await makeSample(services));
  const branch = await repositoryAt(services, locate(services, cwd)).branches.freeName(TOUR_BRANCH);
  const { id, project } = await conversations.create({ cwd, branch, base: 'main' });
  return { id, project, branch, requestId: (await conversations.send(id, { text: TOUR_REQUEST })) as string };
}
