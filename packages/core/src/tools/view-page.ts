import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CadreError } from '@cadre/protocol';
import { findBrowser, isHostAllowed, type Visit, viewPage } from '@cadre/workspace';
import * as z from 'zod';
import { permit } from './permission.ts';
import { defineTool, type Kit, text, unsaid } from './tool.ts';

const USUAL_WIDTH = 1280;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]', '0.0.0.0'];

type Viewing = Pick<Kit, 'actor' | 'settings' | 'workspace' | 'machine'>;
type Route = Pick<Visit, 'url' | 'hosts' | 'wayIn' | 'fileAt'>;

/** A page from the workspace's files, which can load no more than `read_file` would show unasked. */
async function toFile(kit: Viewing, url: string, key: string): Promise<Route> {
  const files = await kit.workspace.files();
  const [, given = '', rest] = /^([^?#]*)(.*)$/s.exec(url) ?? [];
  const named = given.startsWith('file:') ? fileURLToPath(given) : given;
  const isFolder = statSync(files.locate(named, 'read').source, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(named, 'index.html') : named;
  const fileAt = async (wanted: string): Promise<string> => {
    const { source, relative, sensitive } = files.locate(wanted, 'read');
    if (sensitive) throw new CadreError('invalid-input', `${wanted} may hold secrets.`);
    await permit(kit, 'read_file', key, { subject: relative });
    return source;
  };
  if (!existsSync(await fileAt(path))) throw new CadreError('invalid-input', `${path} does not exist.`);
  return { url: encodeURI(files.locate(path, 'read').relative) + rest, hosts: [], fileAt };
}

/** The writer's own loopback if it has one. The machine's has the user's servers on it too, so that asks. */
async function toServer(kit: Viewing, { href, hostname, port, protocol }: URL): Promise<Route> {
  if (!LOOPBACK.includes(hostname))
    throw new CadreError('invalid-input', 'view_page shows only localhost and your own files. Use web_fetch.');
  const wayIn = await kit.workspace.commands.wayIntoLoopback();
  const number = port || (protocol === 'https:' ? 443 : 80);
  const subject = `${hostname}:${number}`;
  const isAllowed = isHostAllowed(kit.settings.config.security.allowHosts, subject);
  if (wayIn && !isAllowed) return { url: href, wayIn, hosts: LOOPBACK };
  const why = isAllowed ? undefined : `It asks to open ${subject} on this machine in a browser.`;
  await permit(kit, 'reach_host', kit.actor.id, { subject, detail: href, why });
  return { url: href, hosts: LOOPBACK.map((host) => `${host}:${number}`) };
}

export const viewPageTool = defineTool({
  name: 'view_page',
  description:
    'See a screenshot and the console errors of your background server on localhost, or of an HTML file, after `steps`. They take CSS or text= selectors.',
  args: () => ({
    url: text(),
    width: z.int().min(200).max(2000).optional(),
    steps: z
      .array(
        z.object({
          click: z.string().optional(),
          hover: z.string().optional(),
          type: z.string().optional(),
          into: z.string().optional(),
          press: z.string().optional(),
          waitFor: unsaid(z.string()),
        }),
      )
      .max(30)
      .optional(),
  }),
  order: 'reading',
  needs: ['actor', 'settings', 'workspace', 'machine'],
  writes: true,

  assess: async ({ url }) => ({ subject: url }),
  async run({ url: given, width = USUAL_WIDTH, steps = [] }, kit, call) {
    // Its clicks may have had their effect.
    if (call.mark) return { text: 'Interrupted: Cadre was restarted during this call.', isError: true };
    const url = LOOPBACK.some((host) => given.startsWith(`${host}:`)) ? `http://${given}` : given;
    const served = /^https?:/i.test(url) && URL.parse(url);
    const route = await (served ? toServer(kit, served) : toFile(kit, url, call.key));
    const program = findBrowser(kit.machine.shell.environment()) ?? '';
    await call.begin('started');
    return viewPage({ ...route, program, width, steps, signal: kit.actor.signal });
  },
});
