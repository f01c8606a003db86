// The web app's size and speed, in Chromium against the built server: `npm run build && npx tsx bench/web.ts`.
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { findChromium, launchChromium } from '../test/browser/chromium.ts';
import { clientOf } from '../test/support/client.ts';
import { delegate, say } from '../test/support/script.ts';
import { createWorld, READER } from '../test/support/world.ts';
import { LAST_WORDS, lengthen } from './long-thread.ts';
import { repeated, unlimited } from './measure.ts';

const MESSAGES = 10_000;
const OPENINGS = 9;
const AGENTS = Array.from({ length: 16 }, (_, index) => `agent-${index + 1}`);
const PARAGRAPH =
  'The **total** is computed in `cart.js`, and each of its lines is checked before the order is stored.\n\n';
const TYPED = 'Typing should stay smooth while everybody else is writing. '.repeat(3);

/** Runs in the page: when the last reply was painted, and how long each key took to reach the screen. */
const PROBES = `
  const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
  window.paintOf = (text) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('[role=log]')?.textContent.includes(text)) return;
      observer.disconnect();
      afterPaint(() => resolve(performance.now()));
    });
    observer.observe(document, { childList: true, characterData: true, subtree: true });
  });
  window.painted = paintOf(${JSON.stringify(LAST_WORDS)});
  window.keys = [];
  addEventListener('keydown', ({ timeStamp }) => afterPaint(() => keys.push(performance.now() - timeStamp)), true);
  addEventListener('keydown', ({ timeStamp }) => (window.pressed = timeStamp), true);
  addEventListener('click', ({ timeStamp }) => (window.clicked = timeStamp), true);`;

const SCRIPT_BYTES = `performance.getEntriesByType('resource')
  .filter(({ name }) => name.endsWith('.js')).reduce((bytes, { encodedBodySize }) => bytes + encodedBodySize, 0)`;

/** The tests' own `eventually` works only under the test runner. */
async function until<Value>(look: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(20)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Timed out on ${look}`);
}

function spread(times: number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): string => `${sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(0)} ms`;
  return `median ${at(0.5)}, 95th percentile ${at(0.95)}`;
}

const executable = findChromium() ?? process.exit(1);
const world = await createWorld({
  agents: Object.fromEntries(AGENTS.map((id) => [id, READER])),
  script: {
    lead({ text, latest }) {
      const round = /Echo (\d+)/.exec(latest)?.[1];
      return text.includes('Fan out') ? delegate(...AGENTS) : say(round ? `Reply ${round}.` : PARAGRAPH.repeat(3));
    },
    ...Object.fromEntries(AGENTS.map((id) => [id, { text: PARAGRAPH.repeat(400), paceMs: 20 }])),
  },
});
unlimited(world);
const { output } = world.start('serve', '--port', '0');
const signInLink = await until(() => /http:\S+(?=\n)/.exec(output.stdout)?.[0]);
const { origin } = new URL(signInLink);
const server = clientOf(origin, world.project);
const browser = await launchChromium(executable);

/** A signed-in page with an empty cache. */
async function withPage<Result>(path: string, use: (page: Page) => Promise<Result>): Promise<Result> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.request.get(signInLink);
  await page.addInitScript(PROBES);
  await page.goto(origin + path);
  return use(page).finally(() => page.close());
}

async function longThread(messages: number, title?: string): Promise<string> {
  const id = await server.begin('Where is the total computed?', { title });
  await server.settled(id);
  await lengthen(world, id, messages);
  return id;
}

async function measureReplies(messages: number): Promise<void> {
  const times = await withPage(`/c/${await longThread(messages)}`, async (page) => {
    await page.evaluate('painted');
    return repeated(OPENINGS, async (round) => {
      await page.getByRole('textbox').first().fill(`Echo ${round}`);
      await page.evaluate(`void (window.painted = paintOf('Reply ${round}.'))`);
      await page.keyboard.press('Enter');
      return page.evaluate<number>('painted.then((at) => at - pressed)');
    });
  });
  console.log(`From Enter to the painted reply, in a thread of ${messages} messages: ${spread(times)}`);
}

async function measureOpening(): Promise<void> {
  const id = await longThread(MESSAGES, 'Long thread');
  const [loads, clicks]: [number[], number[]] = [[], []];
  for (let round = 0; round < OPENINGS; round += 1) {
    loads.push(await withPage(`/c/${id}`, (page) => page.evaluate<number>('painted')));
    await withPage('/', async (page) => {
      await page.getByRole('link', { name: 'Long thread' }).click();
      clicks.push(await page.evaluate<number>('painted.then((at) => at - clicked)'));
    });
  }
  const bytes = await withPage(`/c/${id}`, (page) => page.evaluate<number>(`painted.then(() => ${SCRIPT_BYTES})`));
  console.log(`Compressed JavaScript before a chat is usable: ${(bytes / 1000).toFixed(0)} KB`);
  console.log(`Opening a thread of ${MESSAGES} messages by a click: ${spread(clicks)}`);
  console.log(`The same by its address, with nothing cached: ${spread(loads)}`);
}

async function measureTyping(name: string, path: string, prepare?: (page: Page) => Promise<void>): Promise<void> {
  const times = await withPage(path, async (page) => {
    await prepare?.(page);
    await page.getByRole('textbox').first().pressSequentially(TYPED, { delay: 50, timeout: 120_000 });
    return page.evaluate<number[]>('keys');
  });
  console.log(`From key to paint, ${name}: ${spread(times)}`);
}

async function showEveryPane(page: Page): Promise<void> {
  await page.locator('[aria-pressed]').nth(AGENTS.length).waitFor();
  await page.evaluate(`(async () => {
    for (const toggle of document.querySelectorAll('[aria-pressed=false]')) await toggle.click();
  })()`);
  await page
    .locator('[aria-busy] .prose')
    .nth(AGENTS.length - 1)
    .waitFor();
}

try {
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}, Chromium ${browser.version()}`,
  );
  await measureOpening();
  for (const messages of [20, 2000]) await measureReplies(messages);
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
  await measureTyping('with nobody at work', `/c/${id}`);
  await server.send(id, 'Fan out.');
  await until(() => AGENTS.every((agent) => world.calls(agent).length > 0));
  await measureTyping("in the lead's chat while 16 agents stream", `/c/${id}`);
  await measureTyping('in a split view of three of them', `/c/${id}/split`);
  await measureTyping('in a split view of all 16', `/c/${id}/split`, showEveryPane);
  if (AGENTS.some((agent) => world.calls(agent)[0]?.endedAt))
    throw new Error('An agent finished before the typing did.');
} finally {
  await browser.close();
  await world.close();
}
