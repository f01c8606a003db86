import { AxeBuilder } from '@axe-core/playwright';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, expect, onTestFinished, test as vitestTest } from 'vitest';
import { openWorld, type WorldOptions } from '../support/world.ts';
import { findChromium, launchChromium } from './chromium.ts';

const executable = findChromium();
let browser: Browser | undefined;
afterAll(() => browser?.close());

export const test = vitestTest.skipIf(!executable);

/** A page that fails its test on an uncaught error, or on anything that the security policy had to block. */
export async function openPage(): Promise<Page> {
  browser ??= await launchChromium(executable);
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export async function signIn(options?: WorldOptions) {
  const world = await openWorld(options);
  const [server, page] = await Promise.all([world.serve(), openPage()]);
  await page.goto(server.signInLink);
  return { world, server, page };
}

/** Signs in and opens the home thread of `lead`. */
export async function openChat(options?: WorldOptions) {
  const { world, server, page } = await signIn(options);
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project, home: true } });
  await page.goto(`${server.url}/c/${id}`);
  // The app takes its project from the first thread that it shows.
  await messageBox(page).waitFor();
  return { world, server, page, id };
}

type Scope = Page | Locator;

export const button = (scope: Scope, name: string | RegExp) => scope.getByRole('button', { name, exact: true });
export const link = (scope: Scope, name: string | RegExp) => scope.getByRole('link', { name, exact: true });
export const region = (scope: Scope, name: string | RegExp) => scope.getByRole('region', { name });
export const field = (scope: Scope, label: string) => scope.getByLabel(label, { exact: true });
export const messageBox = (scope: Scope) => scope.getByRole('textbox', { name: /^Message / });

/** Waits until the text is on the screen. */
export const see = (scope: Scope, text: string | RegExp) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

export async function send(scope: Scope, text: string) {
  await messageBox(scope).fill(text);
  await messageBox(scope).press('Enter');
}

export async function chooseInMenu(page: Page, menu: string, item: string) {
  await button(page, menu).click();
  await page.getByRole('menuitemcheckbox', { name: item }).click();
  // The focus returns a moment after the menu has gone, and would take the next key with it.
  await page.locator('[aria-haspopup=menu]:focus').waitFor();
}

/** Waits until a draft's files would outlive a reload. IndexedDB answers a read after the writes before it. */
export function attachmentsKept(page: Page) {
  return page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        const opening = indexedDB.open('keyval-store');
        opening.onsuccess = () => {
          opening.result.transaction('keyval').objectStore('keyval').count().onsuccess = () => resolve();
        };
      }),
  );
}

export async function seriousViolations(page: Page): Promise<string[]> {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
