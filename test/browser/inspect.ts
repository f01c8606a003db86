import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { see, seriousViolations } from './browser.ts';

/** Set it to a folder to keep a picture of every screen in both themes and at both widths. */
const PICTURES = process.env.CADRE_SCREENSHOTS;

const LOOKS = [
  ['light', 1440],
  ['dark', 390],
  ['light', 390],
  ['dark', 1440],
] as const;

let inspections = 0;

/** Waits for the landmark, then checks that the screen is accessible and fits. */
export async function inspect(page: Page, name: string, landmark: string | RegExp) {
  await see(page, landmark);
  inspections += 1;
  for (const [colorScheme, width] of PICTURES ? LOOKS : LOOKS.slice(0, 2)) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const look = `${name}-${colorScheme}-${width}`;
    if (PICTURES) await page.screenshot({ path: join(PICTURES, `${look}.png`), animations: 'disabled' });
    // The audit is most of a test's time, so without pictures the two looks take turns.
    if (PICTURES || (width === 390) === (inspections % 2 === 0))
      expect.soft(await seriousViolations(page), look).toEqual([]);
    expect.soft(await page.evaluate('document.documentElement.scrollWidth'), look).toBe(width);
  }
  await page.setViewportSize({ width: 1440, height: 900 });
}
