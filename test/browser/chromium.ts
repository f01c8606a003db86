import { findProgram, needsProgram } from '@cadre/testkit';
import { type Browser, chromium } from 'playwright-core';

/** The headless shell draws no window around the page, and so is quicker. */
export function findChromium(): string | undefined {
  const howToGetIt = 'apt-get install chromium, or put a Chromium build on the PATH as `chromium`';
  return findProgram('chromium-headless-shell') ?? needsProgram('chromium', howToGetIt);
}

export function launchChromium(executablePath: string | undefined): Promise<Browser> {
  const offline = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--no-first-run', ...offline] });
}
