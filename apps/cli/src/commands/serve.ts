import { join } from 'node:path';
import { serve as listen } from '@cadre/server';
import type { Context } from '../installation.ts';
import { askedToEnd } from '../signals.ts';
import { tellOfAutomations } from '../terminal/automations.ts';
import { print, tell } from '../terminal/output.ts';

export async function serve(
  { cadre, root, version }: Context,
  { host, port, allowHost = [] }: { host: string; port: number; allowHost?: string[] },
): Promise<void> {
  for (const warning of cadre.projects.warnings()) tell(warning, 'yellow');
  const token = process.env.CADRE_TOKEN;
  const server = await listen(cadre, {
    host,
    port,
    allowHosts: allowHost,
    token,
    webRoot: join(root, 'dist/web'),
    version,
  });
  await cadre.requests.serveAll();
  const stopIndexing = cadre.keepSearchCurrent();
  const stopWatching = cadre.watchPullRequests();
  const stopAutomations = cadre.keepUnattended(new URL(server.signInLink).origin);
  print(`Cadre is running. Open this link to sign in:\n\n  ${server.signInLink}\n`);
  const ended = askedToEnd();
  await tellOfAutomations(cadre);

  await ended;
  stopAutomations();
  stopWatching();
  stopIndexing();
  server.close();
  tell('Stopped. Unfinished work goes on when Cadre next starts.');
}
