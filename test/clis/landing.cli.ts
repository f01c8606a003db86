import { describe, expect, it } from 'vitest';
import { delegate, eventually, hang, meeting, read, say, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
import { CLIS, openWorldOn, processesIn, through } from './clis.ts';

describe.each(CLIS)('$name', (cli) => {
  const model = `cli/${cli.model[0]}`;

  it('leads two writers, side by side and through a red gate, to a verified landing', async () => {
    const atOnce = meeting(2);
    const world = await openWorldOn(cli, {
      agents: { api: WRITER, web: WRITER },
      config: { agent: { verifyCommands: ['! grep -s broken api.txt web.txt | grep .'] } },
      script: {
        lead: [through(cli, delegate('api', 'web')), say('Both parts have landed.')],
        api: [atOnce(through(cli, write('api.txt', 'api\n')))],
        web: [
          atOnce(through(cli, write('web.txt', 'broken\n'))),
          say('Written.'),
          through(cli, write('web.txt', 'web\n')),
        ],
      },
    });
    const report = await world.json(
      'run',
      '--agent',
      'lead',
      '--model',
      model,
      '--effort',
      'medium',
      'Build both parts.',
    );

    expect(report).toMatchObject({ status: 'completed', text: 'Both parts have landed.' });
    expect(report.changes.map(({ status }) => status)).toEqual(['landed', 'landed']);
    expect([world.file('api.txt'), world.file('web.txt')]).toEqual(['api\n', 'web\n']);
    expect(world.calls('web')[2].latest).toContain('web.txt:broken');
    expect(report.runs.map((run) => `${run.provider}/${run.model}`)).toEqual([model, model, model]);
    if (cli.hasEffort) expect(world.calls('api')[0].effort).toBe('medium');
    await eventually(() => processesIn(world.root).length === 0);
  });

  it('ends when Cadre is killed, and the request resumes without repeating its tool call', async () => {
    const replies = [through(cli, read()), hang, say('Resumed.')];
    const world = await openWorldOn(cli, { script: { lead: () => replies.shift() } });
    const cadre = world.start('run', '--agent', 'lead', '--model', model, 'Read it.');
    await eventually(() => world.calls('lead').length === 2, 120_000);
    await cadre.kill('SIGKILL');
    await eventually(() => processesIn(world.root).length === 0);

    expect(await world.json('resume')).toMatchObject({ status: 'completed', text: 'Resumed.' });
    expect(world.calls('lead')[2].latest).toMatch(/Read it\.[\s\S]*A project to test with/);
  });
});
