import { chmodSync } from 'node:fs';
import { CadreError, type McpServerConfig, type McpServerEdit } from '@cadre/protocol';
import type { HomeConfig } from '../config/home-config.ts';
import { hasVariable } from '../config/variables.ts';
import { quote } from '../files/nearest.ts';
import { PRIVATE, saveHomeConfig } from './home-file.ts';
import { isSameHost } from './stored-keys.ts';
import { YamlDraft } from './yaml-draft.ts';

/** Two underscores part a server's name from its tool's. */
const NAME = /^(?!.*__)[a-z\d][\w-]{0,39}$/i;
const HEADER_NAME = /^[\w-]+$/;

const refusal = (message: string): CadreError => new CadreError('invalid-input', message);

/** As it is written in the home's config. */
export function homeServer(name: string, { layer }: HomeConfig): McpServerConfig {
  const [, server] = Object.entries(layer.content.mcpServers ?? {}).find(([other]) => other === name) ?? [];
  if (server) return server;
  throw new CadreError(
    'not-found',
    `${layer.file} has no MCP server ${quote(name)}. One in another file is edited there.`,
  );
}

function check({ type, target: [first = '', ...rest], secrets = {}, oauth = {} }: McpServerEdit): void {
  if (type === 'stdio') {
    if (Object.values(oauth).some(Boolean)) throw refusal('Only a server with an address can be signed in to.');
    return;
  }
  if (rest.length > 0 || !(hasVariable(first) || URL.parse(first)?.protocol.match(/^https?:$/)))
    throw refusal('Give one address, which begins with https:// or http://.');
  const isBad = ([name, value]: [string, string | null]): boolean =>
    value !== null && (!HEADER_NAME.test(name) || /[^ -~]/.test(value));
  if (Object.entries(secrets).some(isBad))
    throw refusal('A header has a name without spaces, and one line of plain text.');
}

/** Secrets stay only with the host, or the kind of server, that they were given for. */
function keepsSecrets(before: McpServerConfig, { type, target: [url = ''] }: McpServerEdit): boolean {
  if (before.type === 'stdio' || type === 'stdio') return before.type === type;
  return isSameHost(before.url, url);
}

function write(name: string, edit: McpServerEdit, before: McpServerConfig | undefined, { layer }: HomeConfig): void {
  check(edit);
  const { type, target, secrets = {}, oauth = {} } = edit;
  const [first, ...args] = target;
  const path = ['mcpServers', name];
  const draft = new YamlDraft(layer.file);
  if (before && !keepsSecrets(before, edit)) {
    draft.patch(path, { env: null, headers: null });
    draft.remove([...path, 'oauth', 'clientSecret']);
  }
  if (type === 'stdio') {
    draft.patch(path, { command: first, type: null, url: null, oauth: null });
    draft.setList([...path, 'args'], args, Object.is);
    draft.patch([...path, 'env'], secrets);
  } else {
    draft.patch(path, { type, url: first, command: null, args: null });
    draft.patch([...path, 'headers'], secrets);
    draft.patch([...path, 'oauth'], oauth);
  }
  for (const key of ['args', 'env', 'headers', 'oauth'])
    if (Object.keys(draft.get([...path, key]) ?? {}).length === 0) draft.remove([...path, key]);
  saveHomeConfig(draft);
  if ([...Object.values(secrets), oauth.clientSecret].some((value) => value && !hasVariable(value)))
    chmodSync(layer.file, PRIVATE);
}

export function addMcpServer(name: string, edit: McpServerEdit, home: HomeConfig): void {
  if (!NAME.test(name)) throw refusal('A server’s name has up to 40 letters, digits, hyphens and single underscores.');
  if (Object.hasOwn(home.layer.content.mcpServers ?? {}, name))
    throw new CadreError('conflict', `There is already an MCP server ${quote(name)}.`);
  write(name, edit, undefined, home);
}

export function editMcpServer(name: string, edit: McpServerEdit, home: HomeConfig): void {
  write(name, edit, homeServer(name, home), home);
}

export function removeMcpServer(name: string, home: HomeConfig): void {
  homeServer(name, home);
  const draft = new YamlDraft(home.layer.file);
  draft.remove(['mcpServers', name]);
  saveHomeConfig(draft);
}
