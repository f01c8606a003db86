import { statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { type Attachment, CadreError, messageOf } from '@cadre/protocol';
import type { Page, Route } from 'playwright-core';
import { type Launch, withBrowser } from './launch.ts';

/** Where the workspace's own files are shown. Nothing listens there. */
const FILES_ORIGIN = 'http://files.localhost';
const WINDOW_HEIGHT = 800;
const TALLEST = 2000;
const LARGEST_PNG = 1 << 20;
const STEP_MS = 5000;
const LOAD_MS = 30_000;
const QUIET_MS = 2000;
const WHOLE_MS = 120_000;
const MOST_ERRORS = 20;
const LONGEST_ERROR = 400;
const LONGEST_OUTLINE = 3000;

interface Step {
  click?: string;
  hover?: string;
  type?: string;
  into?: string;
  press?: string;
  waitFor?: string;
}

export interface Visit extends Launch {
  /** An address, or with `fileAt` a path. */
  url: string;
  /** The file for a path of the workspace. Throws for one that may not be read. */
  fileAt?(path: string): Promise<string>;
  width: number;
  steps: Step[];
  signal: AbortSignal;
}

export interface Sight {
  text: string;
  attachments: Attachment[];
  isError: boolean;
}

export function viewPage(visit: Visit): Promise<Sight> {
  return withBrowser(visit, async (browser) => {
    const signal = AbortSignal.any([visit.signal, AbortSignal.timeout(WHOLE_MS)]);
    const close = (): void => void browser.close();
    signal.throwIfAborted();
    signal.addEventListener('abort', close);
    try {
      const viewport = { width: visit.width, height: WINDOW_HEIGHT };
      return await look(await browser.newPage({ viewport, acceptDownloads: false }), visit);
    } catch (error) {
      visit.signal.throwIfAborted();
      const advice = /ERR_CONNECTION_REFUSED/.test(messageOf(error))
        ? ' Start its server in the background first.'
        : '';
      throw new CadreError('invalid-input', `The page could not be shown: ${firstLine(error)}${advice}`);
    } finally {
      signal.removeEventListener('abort', close);
    }
  });
}

async function look(page: Page, { url, fileAt, width, steps }: Visit): Promise<Sight> {
  const errors = watchErrors(page);
  page.setDefaultTimeout(STEP_MS);
  if (fileAt) await page.route(`${FILES_ORIGIN}/**`, (route) => serveFile(route, fileAt));
  const response = await page.goto(fileAt ? `${FILES_ORIGIN}/${url}` : url, { timeout: LOAD_MS });
  const failure = await takeSteps(page, steps);
  // Many pages never fall quiet.
  await page.waitForLoadState('networkidle', { timeout: QUIET_MS }).catch(() => undefined);
  const clip = { x: 0, y: 0, width, height: TALLEST };
  const shoot = (type: 'png' | 'jpeg'): Promise<Buffer> =>
    page.screenshot({ type, fullPage: true, clip, animations: 'disabled', timeout: LOAD_MS });
  const png = await shoot('png');
  const type = png.length > LARGEST_PNG ? 'jpeg' : 'png';
  const picture = type === 'png' ? png : await shoot(type);
  const [wide = 0, tall = 0] = await page.evaluate<number[]>(
    '[document.documentElement.scrollWidth, document.documentElement.scrollHeight]',
  );
  const outline = await page.locator(':root').ariaSnapshot();
  const lines = [
    failure,
    `${page.url()} (status ${response?.status()}), ${JSON.stringify(await page.title())}`,
    `The page is ${wide} by ${tall} pixels${wide > width ? ', wider than the window' : ''}.`,
    errors.size > 0 ? `Errors:\n${[...errors].join('\n')}` : 'No errors in the console.',
    outline.length > LONGEST_OUTLINE ? `${outline.slice(0, LONGEST_OUTLINE)}\n[…]` : outline,
  ];
  return {
    text: lines.filter(Boolean).join('\n').replaceAll(`${FILES_ORIGIN}/`, ''),
    attachments: [{ name: `page.${type}`, mediaType: `image/${type}`, data: picture.toString('base64') }],
    isError: failure !== undefined,
  };
}

function watchErrors(page: Page): Set<string> {
  const errors = new Set<string>();
  const add = (text: string): void =>
    void (errors.size < MOST_ERRORS && errors.add(`- ${text.slice(0, LONGEST_ERROR)}`));
  page.on('pageerror', ({ stack, message }) => add((stack || message).split('\n', 3).join('\n')));
  page.on('console', (message) => {
    const { url } = message.location();
    const text = message.text().replace('net::ERR_PROXY_CONNECTION_FAILED', 'this browser reaches no other host');
    if (message.type() === 'error' && !url.endsWith('/favicon.ico')) add(url ? `${text} (${url})` : text);
  });
  return errors;
}

async function serveFile(route: Route, fileAt: (path: string) => Promise<string>): Promise<void> {
  try {
    const path = await fileAt(
      decodeURIComponent(new URL(route.request().url()).pathname).replace(/\/$/, '/index.html').slice(1),
    );
    await route.fulfill(statSync(path).isFile() ? { path } : { status: 404 });
  } catch {
    await route.fulfill({ status: 404, body: 'Not found' }).catch(() => undefined);
  }
}

/** Gives the failure of the first step that fails. */
async function takeSteps(page: Page, steps: Step[]): Promise<string | undefined> {
  for (const [index, { click, hover, type, into, press, waitFor }] of steps.entries()) {
    try {
      if (click) await page.click(click);
      if (hover) await page.hover(hover);
      if (type !== undefined) await (into ? page.fill(into, type) : page.keyboard.type(type));
      if (press) await page.keyboard.press(press);
      if (waitFor) await page.waitForSelector(waitFor);
    } catch (error) {
      return `Step ${index + 1} failed, and the rest were not taken: ${reasonOf(error)}`;
    }
  }
  return undefined;
}

/** A step only ever times out. The log says what it was waiting for. */
function reasonOf(error: unknown): string {
  const log = stripVTControlCharacters(messageOf(error));
  const obstacle = log.match(/<.*intercepts pointer events|element is (not \w+|outside of the viewport)/g)?.at(-1);
  return (
    obstacle ??
    (/Timeout/.test(log) && !log.includes('resolved to') ? 'nothing matches its selector.' : firstLine(error))
  );
}

function firstLine(error: unknown): string {
  return messageOf(error)
    .replace(/^\w+\.\w+: /, '')
    .split('\n', 1)
    .join('');
}
