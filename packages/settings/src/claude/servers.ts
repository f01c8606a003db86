import { isRecord, type McpServerConfig } from '@cadre/protocol';
import * as z from 'zod';
import { serverShape, toServer } from '../config/mcp-servers.ts';
import { quote } from '../files/nearest.ts';
import type { Sources } from '../files/sources.ts';
import { type Complain, under, validate } from '../files/validate.ts';
import type { Project } from '../project.ts';
import { type JsonFile, mapOf, readJson } from './json-file.ts';

type Servers = Record<string, McpServerConfig>;

/** By its name, its package or its file, and also inside a shell line. */
const STARTS_CADRE = /(^|[\s/"'])cadre(\.mjs|@\S+)?["']?\s+mcp(?![\w-])/;

/**
 * What `~/.claude.json` says of MCP servers: `mcpServers` for every project, and `localServers` and `disabled` for this
 * one. The rest, which is large, changes all the time and holds credentials, is not kept.
 */
export function readUserServers(file: string, project: Project | undefined, sources: Sources): JsonFile {
  const excerpt = sources.excerpt(file, (text) => {
    const { mcpServers, projects } = mapOf(JSON.parse(text));
    const entries = (project?.folders ?? []).map((folder) => mapOf(mapOf(projects)[folder]));
    return JSON.stringify({
      mcpServers,
      localServers: Object.assign({}, ...entries.map((entry) => mapOf(entry.mcpServers))),
      disabled: entries.flatMap((entry) => entry.disabledMcpServers ?? []),
      disabledMcpjsonServers: entries.flatMap((entry) => entry.disabledMcpjsonServers ?? []),
    });
  });
  return readJson(file, sources, excerpt ?? '');
}

export function readServers({ file, complain }: JsonFile, written: unknown, off: unknown[], sources: Sources): Servers {
  if (!isRecord(written ?? {})) complain(['mcpServers'], 'must be an object with a key for each server.');
  const entries = Object.entries(mapOf(written)).flatMap(([name, entry]) => {
    if (off.includes(name) || mapOf(entry).disabled === true) return [];
    const server = readServer(entry, under(['mcpServers', name], complain));
    if (server?.type !== 'stdio' || !STARTS_CADRE.test([server.command, ...server.args].join(' ')))
      return server ? [[name, server] as const] : [];
    sources.findings.leaveOut(file, `The MCP server ${quote(name)} is not used: it is Cadre itself.`);
    return [];
  });
  return Object.fromEntries(entries);
}

function readServer(entry: unknown, complain: Complain): McpServerConfig | undefined {
  const skip: Complain = (path, message) => complain(path, `${message} The server is not used.`);
  const server = validate(z.object(serverShape()).transform(toServer), entry, skip);
  const ignored = Object.keys(mapOf(entry)).filter((key) => !Object.hasOwn(serverShape(), key));
  if (server && ignored.length > 0)
    complain([], `is used without its ${ignored.join(', ')}, which Cadre does not support.`);
  return server;
}
