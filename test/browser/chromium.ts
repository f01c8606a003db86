import { type Browser, chromium } from 'playwright-core';

export const HOW_TO_GET_CHROMIUM = 'apt-get install chromium, or put a Chromium build on the PATH as `chromium`';

export function launchChromium(executablePath: string | undefined): Promise<Browser> {
  const offline = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--no-first-run', ...offline] });
}
