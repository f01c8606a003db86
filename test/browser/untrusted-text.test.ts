import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { read, say, sh } from '../support/script.ts';
import { openWorld } from '../support/world.ts';
import { button, link, openChat, openPage, region, see, send, test } from './browser.ts';

const HTML = '<script>window.marker=1</script><img src=x onerror="window.marker=1">';

test('markup in replies, tool output, task titles and memories stays text', async () => {
  const links =
    '[one](javascript:window.marker=1) [two](data:text/html,hi) [three](/api/v1/providers) [four](https://example.com/a)';
  const { world, server, page } = await openChat({
    files: { 'page.html': HTML },
    script: { lead: [read('page.html'), say(`${HTML}\n\n${links}\n\n\`\`\`html\n${HTML}\n\`\`\``)] },
  });
  await server.api('POST /tasks', { body: { cwd: world.project, title: HTML, brief: HTML } });
  await server.api('POST /memories', { body: { memories: [{ text: `The page holds ${HTML}` }] } });
  const expectOnlyText = async (times) => {
    await expect
      .poll(async () => (await page.getByRole('main').innerText()).split(HTML).length - 1, { timeout: 20_000 })
      .toBe(times);
    expect(await page.locator('main script, main img').count()).toBe(0);
    expect(await page.evaluate('window.marker')).toBeUndefined();
  };

  await send(page, 'Go.');
  await button(page, /Read page\.html/).click();
  await expectOnlyText(3);
  const anchors = page.locator('.prose a');
  expect(await anchors.allInnerTexts()).toEqual(['four']);
  expect(await anchors.getAttribute('rel')).toBe('noopener noreferrer');

  await link(page, 'Board').click();
  await expectOnlyText(1);
  await link(page, 'Settings').click();
  await link(page, 'Memory').click();
  await expectOnlyText(1);
});

test('a remote image is never fetched by itself', async () => {
  const fetched = [];
  const other = createServer((request, response) => response.end(String(fetched.push(request.url))));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());
  const url = `http://127.0.0.1:${other.address().port}`;
  const { page } = await openChat({
    script: { lead: say(`![chart](${url}/a.png) ![ref][1] <img src="${url}/b.png">\n\n[1]: ${url}/c.png`) },
  });

  await send(page, 'Go.');
  await see(page, 'large ·');

  expect(await link(page, '[Image: chart]').getAttribute('href')).toBe(`${url}/a.png`);
  expect(await page.locator('main img').count()).toBe(0);
  expect(fetched).toEqual([]);
});

test("a project's commands are trusted by a click, and an approval spells out hidden characters", async () => {
  const { page } = await openChat({
    files: { '.cadre/config.yaml': 'agent:\n  verifyCommands: [echo checked]\n' },
    script: { lead: [sh('echo \u202etxt.exe')] },
  });
  await send(page, 'Go.');
  await see(region(page, 'trust this project'), 'echo checked');
  await button(page, 'Trust').click();
  await see(region(page, 'asks for approval'), 'echo \\u{202e}txt.exe');
});

test('without the sign-in link, the page says how to get in', async () => {
  const server = await (await openWorld()).serve();
  const page = await openPage();
  await page.goto(server.url);
  await see(page, 'Open the link that cadre serve printed');
});
