import { expect, test } from 'vitest';
import { attempt } from '../eval/attempt.ts';
import { TASKS } from '../eval/tasks.ts';
import { delegate, inOneReply, type Script, say, write } from './support/script.ts';
import { openWorld, WRITER } from './support/world.ts';

test.each(TASKS)('the evaluation’s task "$name" fails an idle model and passes its solution', async (task) => {
  const script: Script = {};
  const agents = { [task.agent]: { tier: 'primary' }, part0: WRITER, part1: WRITER };
  const { env } = await openWorld({ agents, script, git: false, config: { memory: { capture: { enabled: false } } } });
  expect((await attempt(task, 'local/tiny', env)).verdict).toBe('wrong result');

  const { parts, reply = 'Done.' } = task.solution;
  script[task.agent] = [
    ...(parts.length > 0 ? [delegate(...parts.map((_, index) => `part${index}`))] : []),
    say(reply),
  ];
  for (const [index, files] of parts.entries()) {
    script[`part${index}`] = [inOneReply(...Object.entries(files).map(([path, content]) => write(path, content)))];
  }
  expect((await attempt(task, 'local/tiny', env)).verdict).toBe('passed');
});
