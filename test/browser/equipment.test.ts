import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { delegate, eventually, hang, inOneReply, read, say, sh, use, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
import { button, field, link, openChat, region, see, send, test } from './browser.ts';
import { inspect } from './inspect.ts';

const HTML = '<img src=x onerror="window.marker=1">';
const ask = (question: string, ...options: string[]) => use('ask_user', { question, options });
const submit = (plan: string) => use('submit_plan', { plan });
const COMMANDS = { security: { allow: ['run_command'] } };

test('questions take an option, free text, a message or nothing, outlive kill -9 and Stop, and stay readable', async () => {
  const long = 'Keep both databases, and copy every row from the old one to the new one each night until March';
  const { world, server, page } = await openChat({
    script: {
      lead: [
        ask(`Which **database**? ${HTML}`, 'SQLite', HTML, long),
        ask('Name?'),
        ask('Port?'),
        ask('Tabs?'),
        ask('Last?'),
      ],
    },
  });
  const card = region(page, 'lead has a question');
  await send(page, 'Go.');
  await inspect(page, 'question', long);
  await button(card, HTML).click();
  await field(card, 'Your answer').fill('orders');

  await server.kill('SIGKILL');
  await world.serve('--port', new URL(server.url).port);
  await page.reload();
  await field(card, 'Your answer').press('Enter');
  await see(card, 'Port?');
  await send(page, 'Use 8080.');
  await see(card, 'Tabs?');
  await button(card, 'You decide').click();
  await see(card, 'Last?');
  await button(page, 'Stop').click();
  await card.waitFor({ state: 'detached' });

  await page.reload();
  await inspect(page, 'questions-answered', 'Not answered');
  const answers = [`You answered ${HTML}`, 'You answered orders', 'with a message', 'You left it', 'Last?'];
  expect(await page.getByRole('region', { name: 'Question' }).allInnerTexts()).toEqual(
    answers.map((answer) => expect.stringMatching(answer.replace('answered ', 'answered\\s+'))),
  );
  expect(world.calls('lead')[3]?.latest).toContain('Use 8080.');
  expect(await page.locator('main img').count()).toBe(0);
});

test('a specialist’s questions stay in the root chat, answered or not', async () => {
  const { page } = await openChat({
    agents: { painter: {} },
    script: { lead: [delegate('painter')], painter: [ask('Colour?', 'Red'), ask('Gloss?')] },
  });
  await send(page, 'Go.');
  await button(page, 'Red').click();
  await see(region(page, /has a question/), 'Gloss?');
  await button(page, 'Stop').click();
  await inspect(page, 'questions-below', 'Not answered');
  expect(await page.getByRole('region', { name: 'Question', exact: true }).allInnerTexts()).toEqual([
    expect.stringMatching(/painter asked\s+Colour\?\s+You answered\s+Red/),
    expect.stringMatching(/Gloss\?\s+Not answered/),
  ]);
});

test('with Plan first, a plan is sent back, then edited and approved, and only then is anything written', async () => {
  const { world, page } = await openChat({
    agents: { lead: WRITER },
    script: {
      lead: [
        write('early.txt', 'x'),
        submit(`## Steps\n\n1. Write \`a.txt\`\n2. Test it ${HTML}`),
        submit('## Second try\n\n- Write `b.txt`'),
        write('c.txt', 'c'),
        say('Carried out.'),
      ],
    },
  });
  const [card, planFirst] = [region(page, 'lead has a plan'), page.getByRole('switch', { name: 'Plan first' })];
  await planFirst.click();
  await page.reload();
  await inspect(page, 'plan-first', 'Plan first');
  await send(page, 'Add a file.');
  await card.getByRole('heading', { name: 'Steps' }).waitFor();
  await inspect(page, 'plan', 'Steps');
  expect(await planFirst.isChecked()).toBe(false);
  await button(card, 'Send back…').click();
  await field(card, 'What should change').fill('Not a.txt.');
  await button(card, 'Send back').click();

  await see(card, 'Second try');
  await button(card, 'Edit').click();
  await field(card, 'Plan').fill('## Mine\n\n- Write `c.txt`');
  await page.reload();
  await inspect(page, 'plan-editing', 'Approve my version');
  await button(card, 'Approve my version').click();
  await page.getByRole('heading', { name: 'Mine' }).waitFor();
  await inspect(page, 'plans-judged', 'Landed');
  expect([world.file('early.txt'), world.file('c.txt')]).toEqual([undefined, 'c']);
  expect(
    world
      .calls('lead')
      .slice(2, 4)
      .map(({ latest }) => latest),
  ).toEqual([expect.stringContaining('Not a.txt.'), expect.stringContaining('## Mine')]);
  expect(await page.getByRole('log').innerText()).toMatch(
    /^(?!.*wants a plan).*Sent back\s+Not a\.txt\..*Edited and approved/s,
  );
});

test('an image is a thumbnail that opens large, a PDF is a download, and calls have titles under any names', async () => {
  const edits = [
    { old_string: 'project', new_string: 'thing' },
    { old_string: 'test', new_string: 'play' },
  ];
  const { world, page } = await openChat({
    agents: { lead: WRITER },
    config: COMMANDS,
    files: { 'spec.pdf': '%PDF-1.4\n%%EOF\n' },
    script: {
      lead: [
        inOneReply(use('read_file', { file_path: 'shot.png' }), read('spec.pdf')),
        inOneReply(use('edit_file', { file_path: 'README.md', edits }), use('run_command', { cmd: 'echo hi' })),
        inOneReply(
          use('find_tools', { query: 'tickets' }),
          use('use_tool', { name: 'mcp__desk__open', args: { title: 'Bug' } }),
        ),
        say('Seen.'),
      ],
    },
  });
  await see(page, 'Does lead work');
  writeFileSync(join(world.project, 'shot.png'), await page.screenshot());
  await send(page, 'Look.');
  await see(page, 'Seen.');
  await page.reload();
  for (const title of [/Read shot\.png/, /Run echo hi/, /Find tools for tickets/, /desk: open Bug/])
    await button(page, title).waitFor();
  await button(page, /Edit README\.md/).click();
  await inspect(page, 'attachments', '+ play');

  const [download] = await Promise.all([page.waitForEvent('download'), link(page, 'spec.pdf').click()]);
  expect(download.suggestedFilename()).toBe('spec.pdf');
  await button(page, 'shot.png').click();
  await eventually(
    async () => ((await page.getByRole('dialog').getByAltText('shot.png').boundingBox())?.width ?? 0) > 1000,
  );
  await inspect(page, 'image', 'shot.png');
});

test('a background command shows that it runs, how it ended, or that it was stopped or lost', async () => {
  const start = (line: string) => sh(`echo up; ${line}`, { background: true });
  const { world, server, page } = await openChat({
    agents: { lead: WRITER },
    config: COMMANDS,
    script: {
      lead: [
        start('until [ -e "$HOME/go" ]; do sleep 0.1; done; exit 3'),
        start('sleep 61'),
        start('sleep 62'),
        inOneReply(use('stop_command', { id: 2 }), use('read_output', { task_id: '3' })),
        ask('More?', 'Yes'),
        start('sleep 63'),
        hang,
      ],
    },
  });
  await send(page, 'Go.');
  await see(page, 'More?');
  for (const row of [
    /exit 3 Running/,
    /Run .*sleep 61 Stopped/,
    /Stop echo up; sleep 61/,
    /output of echo up; sleep 62/,
  ])
    await button(page, row).waitFor();
  world.put('../user/go', '');
  await button(page, /exit 3 Ended with code 3/).waitFor();
  await button(page, /sleep 62 Running/).waitFor();
  await inspect(page, 'background', 'Ended with code 3');

  await server.kill('SIGKILL');
  await world.serve('--port', new URL(server.url).port);
  await button(page, /sleep 62 Stopped/).waitFor();
  await button(page, 'Yes').click();
  await button(page, /sleep 63 Running/).waitFor();
  await button(page, 'Stop').click();
  await button(page, /sleep 63 Stopped/).waitFor();
});
