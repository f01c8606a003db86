import { join } from 'node:path';
import { type HookConfig, type McpServerConfig, messageOf } from '@cadre/protocol';
import stripJsonComments from 'strip-json-comments';
import * as z from 'zod';
import { serverShape, toServer } from '../config/mcp-servers.ts';
import { isMap } from '../files/fields.ts';
import { quote } from '../files/nearest.ts';
import type { Sources } from '../files/sources.ts';
import { type Complain, labelOf, under, validate } from '../files/validate.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { readHooks } from './hooks.ts';
import { type Anchors, translateRule } from './permission-rules.ts';

const APPLIED = ['$schema', 'hooks', 'disableAllHooks', 'permissions', 'disabledMcpjsonServers'];

/** A file that can add hooks and MCP servers. */
export interface Contribution {
  file: string;
  content: { hooks?: HookConfig[]; mcpServers?: Record<string, McpServerConfig> };
}

interface JsonFile {
  file: string;
  json: Record<string, unknown>;
  complain: Complain;
}

/** Only what restricts is taken from the user's own settings, and nothing that approves from anyone's. */
export function readClaudeSettings(
  project: Project,
  places: Places,
  sources: Sources,
): { contributions: Contribution[]; deny: string[] } {
  const folder = project.claudeFolders.find((one) => one === join(project.folder, '.claude'));
  const files = folder
    ? ['settings.json', 'settings.local.json'].map((name) => readJson(join(folder, name), sources))
    : [];
  const usersOwn = readJson(join(places.userHome, '.claude', 'settings.json'), sources);
  const anchors = { userHome: places.userHome, project: project.folder };
  const deny = [usersOwn, ...files].flatMap((file) => denyRules(file, anchors));

  for (const file of files) listIgnored(file);
  if (folder && sources.kind(join(folder, 'commands'))) {
    sources.findings.warn(
      join(folder, 'commands'),
      'Cadre has no custom slash commands. Make them skills to use them.',
    );
  }
  const hooksAreOff = files.findLast(({ json }) => 'disableAllHooks' in json)?.json.disableAllHooks === true;
  const hooks = (hooksAreOff ? [] : files).map(({ file, json, complain }) => ({
    file,
    content: { hooks: readHooks(json.hooks, under(['hooks'], complain)) },
  }));
  const disabled = files.flatMap(({ json }) => json.disabledMcpjsonServers);
  return {
    contributions: [...hooks, readServers(readJson(join(project.folder, '.mcp.json'), sources), disabled)],
    deny,
  };
}

function readJson(file: string, sources: Sources): JsonFile {
  const complain: Complain = (path, message) =>
    sources.findings.warn(file, `${labelOf(path) || 'The file'} ${message}`);
  const text = sources.text(file, 'warning') ?? '';
  let json: unknown = {};
  try {
    if (text.trim()) json = JSON.parse(stripJsonComments(text, { trailingCommas: true }));
  } catch (error) {
    // The parser's own message quotes the file, which may hold keys.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? ` near line ${text.slice(0, Number(position)).split('\n').length}` : '';
    complain([], `is not valid JSON${line}, so none of it applies. Check its quotes, commas and brackets.`);
  }
  if (!isMap(json)) complain([], 'is not a JSON object, so none of it applies.');
  return { file, json: isMap(json) ? json : {}, complain };
}

function denyRules({ json, complain }: JsonFile, anchors: Anchors): string[] {
  const written = isMap(json.permissions) ? (json.permissions.deny ?? []) : [];
  return [written].flat().flatMap((rule) => {
    const text = typeof rule === 'string' ? rule : JSON.stringify(rule);
    const rules = translateRule(text, anchors);
    if (rules.length === 0)
      complain(
        ['permissions', 'deny'],
        `has ${quote(text)}, which is not applied: it names a tool that Cadre lacks or cannot narrow, or a path outside the project.`,
      );
    return rules;
  });
}

function listIgnored({ json, complain }: JsonFile): void {
  const permissions = Object.entries(isMap(json.permissions) ? json.permissions : {})
    .filter(([key, value]) => key !== 'deny' && !(Array.isArray(value) && value.length === 0))
    .map(([key]) => `permissions.${key}`);
  const ignored = [...permissions, ...Object.keys(json).filter((key) => !APPLIED.includes(key))];
  if (ignored.length > 0) complain([], `has settings that Cadre does not apply: ${ignored.join(', ')}.`);
}

function readServers({ file, json, complain }: JsonFile, disabled: unknown[]): Contribution {
  const written = json.mcpServers ?? {};
  const ignored = Object.keys(json).filter((key) => key !== 'mcpServers' && key !== '$schema');
  if (ignored.length > 0)
    complain([], `has ${ignored.join(', ')} outside "mcpServers", where no server is looked for.`);
  if (!isMap(written)) complain(['mcpServers'], 'must be an object with a key for each server.');
  const entries = Object.entries(isMap(written) ? written : {}).flatMap(([name, entry]) => {
    if (disabled.includes(name) || (isMap(entry) && entry.disabled === true)) return [];
    const server = readServer(entry, under(['mcpServers', name], complain));
    return server ? [[name, server] as const] : [];
  });
  return { file, content: { mcpServers: Object.fromEntries(entries) } };
}

function readServer(entry: unknown, complain: Complain): McpServerConfig | undefined {
  const skip: Complain = (path, message) => complain(path, `${message} The server is not used.`);
  const server = validate(z.object(serverShape()).transform(toServer), entry, skip);
  const ignored = Object.keys(isMap(entry) ? entry : {}).filter((key) => !Object.hasOwn(serverShape(), key));
  if (server && ignored.length > 0)
    complain([], `is used without its ${ignored.join(', ')}, which Cadre does not support.`);
  return server;
}
