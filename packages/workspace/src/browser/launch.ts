import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@cadre/protocol';
import { type Browser, chromium } from 'playwright-core';
import { quoted } from '../disk/paths.ts';
import { removeTree } from '../disk/removal.ts';

export interface Launch {
  program: string;
  /** The start of a command line that leads to the sandbox's loopback. */
  wayIn?: string[];
  /** The only hosts that pages reach, each with or without a port. */
  hosts: string[];
}

/** Runs `use` with a headless browser that has none of the user's profile, cookies or variables. */
export async function withBrowser<Result>(
  { program, wayIn = [], hosts }: Launch,
  use: (browser: Browser) => Promise<Result>,
): Promise<Result> {
  const home = mkdtempSync(join(tmpdir(), 'cadre-browser-'));
  const executablePath = join(home, 'browser');
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      ...{ executablePath, chromiumSandbox, handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false },
      env: { PATH: process.env.PATH, HOME: home },
      // All other hosts go to a proxy that does not exist.
      args: [
        '--proxy-server=http://nowhere.invalid',
        '--host-resolver-rules=MAP nowhere.invalid ~NOTFOUND',
        `--proxy-bypass-list=${['<-loopback>', ...hosts].join(';')}`,
        '--webrtc-ip-handling-policy=disable_non_proxied_udp',
      ],
    });
  try {
    writeFileSync(executablePath, `#!/bin/sh\nexec ${[...wayIn, program].map(quoted).join(' ')} "$@"\n`, {
      mode: 0o700,
    });
    // The browser's own sandbox does not start for root, or in most containers.
    const browser = await launch(true).catch((error) =>
      /sandbox/i.test(messageOf(error)) ? launch(false) : Promise.reject(error),
    );
    return await use(browser).finally(() => browser.close());
  } finally {
    await removeTree(home);
  }
}
