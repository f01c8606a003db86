import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { newId } from '@cadre/store';
import type { Services } from '../host/services.ts';
import { SAMPLE_FILES } from '../tour/sample.ts';
import { TOUR_REQUEST } from '../tour/script.ts';
import { toursFolder } from '../tour/settings.ts';
import type { Conversations } from './conversations.ts';

const COMMIT = `git init -q --template= && git add -A && git -c user.name=Cadre -c user.email=tour@example.com commit -qm 'Split a bill'`;

export async function startTour(
  { places, shell }: Services,
  conversations: Conversations,
): Promise<{ id: string; project: string; requestId: string }> {
  const cwd = join(toursFolder(places), newId(), 'bill-splitter');
  mkdirSync(cwd, { recursive: true });
  for (const [name, content] of Object.entries(SAMPLE_FILES)) writeFileSync(join(cwd, name), content);
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const { exitCode, output } = await shell.run({ command: COMMIT, cwd, env, timeoutMs: 30_000 });
  if (exitCode !== 0) throw new CadreError('workspace-error', `The tour needs git, which failed: ${output}`);

  const { id, project } = await conversations.create({ cwd, home: true });
  return { id, project, requestId: (await conversations.send(id, { text: TOUR_REQUEST })) as string };
}
