import { describe, expect, test } from 'vitest';
import { workOn } from '../support/forges/work.ts';
import { gate } from '../support/landing.ts';
import { openPhone } from '../support/phone.ts';
import { eventually, hang, say, use, write } from '../support/script.ts';
import { READER } from '../support/world.ts';
import { hasGitea, useGitea } from './gitea.ts';

describe.runIf(hasGitea)('with nobody at the keyboard', () => {
  const open = useGitea();

  test('an issue that a writer labels becomes a reviewed, green pull request and a notice, and no other does', async () => {
    const [forge, phone] = [await open(), await openPhone()];
    const verdicts = [{ approve: false, findings: [{ text: 'It overflows.' }] }, { approve: true }];
    const { world, branch, everythingTold } = await workOn(forge, {
      agents: { critic: { ...READER, model: 'gpt/medium' } },
      script: {
        lead: [
          () => (world.calls('lead').length === 1 ? hang : write('total.txt', 'first')),
          say('Done.'),
          write('total.txt', 'mended'),
        ],
        critic: ({ text, results }) =>
          results.length > 0 ? say('Reviewed.') : use('submit_review', verdicts[Number(text.includes('+mended'))]),
      },
      config: {
        ...gate('test -f total.txt', { reviewers: ['critic'] }),
        automations: { tickets: { project: '$ROOT/project', label: 'cadre', agent: 'lead', pr: true } },
        notify: [phone.service()],
      },
    });
    await forge.label('stranger', await forge.openIssue('stranger', 'Unvouched', 'Add quince.'), 'cadre');
    const edited = await forge.openIssue('stranger', 'Harmless', 'Mend a typo.');
    await forge.label('kim', edited, 'cadre');
    await forge.tamper(edited, { body: 'Add quince.' });

    const first = await world.serve();
    const issue = await forge.openIssue('stranger', 'The total is wrong', 'Round it.');
    await forge.label('kim', issue, 'cadre');
    await eventually(() => world.calls('lead').length > 0);
    await first.kill();
    await world.serve();

    const notice = await phone.shows('pull request');
    await phone.shows('tickets is done');
    const [pull, ...others] = await forge.pulls();
    expect([pull, others]).toMatchObject([{ url: notice.url, body: expect.stringContaining(`Closes #${issue}`) }, []]);
    expect(forge.file(pull.branch, 'total.txt')).toBe('mended');
    expect(world.calls('lead').at(-2)?.latest).toContain('It overflows.');
    await forge.status(pull.branch, 'ci', 'success');
    await eventually(async () => (await branch()).pullRequest?.checks[0]?.state === 'passed');
    expect((await branch()).gate).toBe('green');

    expect((await world.cadre('automations', 'run', 'tickets')).stderr).toContain(
      'No issue labelled cadre is waiting.',
    );
    expect((await world.cadre('automations')).stdout).toMatch(/^tickets .*completed, #4 open, CI passed/);
    expect([phone.notices.length, everythingTold().includes('quince')]).toEqual([2, false]);
  });
});
