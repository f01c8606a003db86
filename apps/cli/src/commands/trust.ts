import { EXIT_CODES } from '../exit-codes.ts';
import type { Context } from '../installation.ts';
import { confirm, isInteractive } from '../terminal/ask.ts';
import { plain, print, tell } from '../terminal/output.ts';
import { describeTrust } from '../terminal/questions.ts';

interface Options {
  cwd: string;
  yes?: boolean;
  revoke?: boolean;
}

export async function trust({ cadre }: Context, { cwd, yes, revoke }: Options): Promise<void> {
  if (revoke) {
    await cadre.projects.revokeTrust(cwd);
    return print('Not trusted any more. Cadre asks again before it runs anything from this project’s settings.');
  }
  const { items, fingerprint, trusted } = (await cadre.projects.describe(cwd)).trust;
  if (items.length === 0) return print('Nothing in this project’s settings starts a command or replaces an agent.');
  print(plain(`This project’s settings would run:\n${describeTrust(items)}\n`));
  if (trusted) return print('You have already trusted exactly this.');
  if (!yes && !(isInteractive() && (await confirm('Trust this?')))) {
    process.exitCode = EXIT_CODES.needs_approval;
    return tell('Not trusted. `cadre trust --yes` trusts it without asking.');
  }
  await cadre.projects.trust(cwd, fingerprint);
  print('Trusted, until any of it changes. `cadre resume` continues a request that was waiting for this.');
}
