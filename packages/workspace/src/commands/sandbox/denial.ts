import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { realPath } from '../../disk/paths.ts';
import { readIfPresent } from '../../disk/system.ts';
import { accessTo, type Policy } from './policy.ts';

const UNWRITABLE = process.platform === 'darwin' ? /operation not permitted/i : /read-only file system/i;

/** A recursive mkdir reports a read-only parent as missing. */
const NODE_MKDIR = /ENOENT: no such file or directory, mkdir /;
const UNREADABLE = /no such file|directory nonexistent|permission denied|operation not permitted/i;
const NO_NETWORK =
  /could(?:n't| not) resolve host:? '?([\w.-]+)|getaddrinfo E(?:AI_AGAIN|NOTFOUND) ([\w.-]+)|dial tcp: lookup ([\w.-]+)|connect ENETUNREACH ([\w.-]+)|\[Errno (?:-3|101)\]|failure in name resolution|: network is unreachable|network (?:was|is) disabled|network connectivity is disabled/i;
const NO_LOOPBACK =
  /(?:ECONNREFUSED|failed to connect to|connecting to(?=.*refused)|dial tcp|server at) .*?(?:localhost|127\.0\.0\.1|::1)\D{1,24}(\d{2,5})/i;
/** A test's title, its assertion or a line of its source can quote an error, and a warning fails nothing. */
const ONLY_QUOTED =
  /\b(warn(ing)?|expect(ed)?|assert|should)\b|\wWarning|Assertion|^\s*([✓✔✗✖×●>+-] |(not )?ok |\d+ ?\|)/i;
export const TURN_OFF = 'With security.sandbox: off, commands run without it and ask first.';
const OR_UNSANDBOXED = 'or the command can run outside the sandbox (`unsandboxed`, or `sandbox: false` on its entry).';

export interface Evidence {
  output: string;
  cwd: string;
  policy: Policy;
  /** The hosts that the command's gateway turned away. */
  refused: Iterable<string>;
}

/**
 * What the sandbox may have denied a command. The OS tells only the command, so this reads the output, and passes
 * an error on only when the policy accounts for it. It is a hint, and no more.
 */
export function findDenial({ output, cwd, policy, refused }: Evidence): string | undefined {
  if (output.startsWith('bwrap: ')) return `The sandbox could not start (${output.trim()}). ${TURN_OFF}`;
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.slice(0, 1000))
    .filter((line) => !ONLY_QUOTED.test(line));
  for (const line of lines) {
    const denial = fileDenial(line, cwd, policy) ?? networkDenial(line, refused);
    if (denial) return denial;
  }
  return undefined;
}

function fileDenial(line: string, cwd: string, policy: Policy): string | undefined {
  const isBusy = /device or resource busy|EBUSY/i.test(line);
  const isWrite = isBusy || [UNWRITABLE, NODE_MKDIR].some((pattern) => pattern.test(line));
  if (!isWrite && !UNREADABLE.test(line)) return undefined;
  for (const path of pathsIn(line).flatMap((each) => targetOf(resolve(cwd, each)))) {
    const access = accessTo(policy, path);
    if (access === 'hidden' && (isWrite || existsSync(path))) {
      return `The sandbox hides ${path}. Do without it, ${OR_UNSANDBOXED}`;
    }
    if (isWrite && access === 'readOnly') return `The sandbox keeps ${path} read-only. Leave it, ${OR_UNSANDBOXED}`;
    if (isWrite && !isBusy && access === 'visible') return writeDenial(path);
  }
  if (isBusy) return 'A large ignored folder can be emptied here, but not removed or renamed.';
  // Rust's errors leave the path out.
  return /\(os error 30\)|ReadOnlyFilesystem, message/.test(line) ? writeDenial('outside the workspace') : undefined;
}

function targetOf(path: string): string[] {
  try {
    return [realPath(path)];
  } catch {
    // The text only looked like a path.
    return [];
  }
}

function writeDenial(place: string): string {
  const folder = place.startsWith('/') ? dirname(place) : 'the folder';
  return `The sandbox denied writing ${place}. The user can add ${folder} to security.allowWrite, ${OR_UNSANDBOXED}`;
}

/** Quoted paths, else the one that stands just before the error: those further left name the failing program. */
function pathsIn(line: string): string[] {
  // Looked at from every opening quote, since a message may itself be quoted.
  const quoted = Array.from(line.matchAll(/(?<!\w)['"‘`](?=([^'"’`]+)['"’`])/g), ([, path = '']) => path);
  if (quoted.length > 0) return quoted.reverse();
  const field = line.split(': ').at(-2) ?? '';
  return [field.replace(/^.*? (?=[./])/, '')];
}

function networkDenial(line: string, refused: Iterable<string>): string | undefined {
  const unreached = NO_NETWORK.exec(line);
  const port = NO_LOOPBACK.exec(line)?.[1];
  const isRefusal = /\b403\b|allowlist/.test(line);
  const host =
    (unreached && (unreached.slice(1).find(Boolean) ?? 'the host')) ||
    (port && isListening(Number(port)) && `localhost:${port}`) ||
    (isRefusal && ([...refused].find((name) => line.includes(name)) ?? [...refused].at(-1)));
  if (!host) return undefined;
  return `The sandbox allows no connection to ${host}. If one is needed, an agent can run the command again with \`hosts\` (["registries"] for packages), and the user can add it to security.allowHosts.`;
}

/** Whether a server outside the sandbox would have answered. */
function isListening(port: number): boolean {
  const row = new RegExp(`:${port.toString(16).toUpperCase().padStart(4, '0')} 0+:0000 0A`);
  return ['tcp', 'tcp6'].some((table) => row.test(readIfPresent(`/proc/net/${table}`)));
}
