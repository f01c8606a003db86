import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { isWithin } from '../../disk/paths.ts';
import type { Program } from '../execute.ts';
import type { Policy } from './policy.ts';
import type { Gateway } from './proxy.ts';
import { javaProxyVariables } from './toolchains.ts';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty', '/dev/dtracehelper'];

/** The system's own ignores TMPDIR unless it is given a template, and would write where the sandbox does not allow. */
const MKTEMP = `#!/bin/sh
flags= prefix=tmp
while getopts :dqut: flag; do
  case $flag in
    t) prefix=$OPTARG ;;
    [dqu]) flags="$flags -$flag" ;;
    *) exec /usr/bin/mktemp "$@" ;;
  esac
done
[ $OPTIND -le $# ] && exec /usr/bin/mktemp "$@"
exec /usr/bin/mktemp $flags "\${TMPDIR%/}/$prefix.XXXXXXXXXX"
`;

interface Seat {
  policy: Policy;
  /** Lasts as long as the command. */
  folder: string;
  temp: string;
  gateway?: Gateway;
}

/** The program, under a macOS sandbox profile. */
export function inSeatbelt({ argv, env }: Program, { policy, folder, temp, gateway }: Seat): Program {
  const programs = join(folder, 'bin');
  mkdirSync(programs);
  writeFileSync(join(programs, 'mktemp'), MKTEMP, { mode: 0o755 });
  const variables = {
    TMPDIR: temp,
    PATH: `${programs}:${env.PATH ?? '/usr/bin:/bin'}`,
    // Java ignores TMPDIR too, and the profile does not know its IPv6 form of the loopback address.
    JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} -Djava.io.tmpdir=${temp} -Djava.net.preferIPv4Stack=true`.trim(),
    ...(gateway?.port && javaProxyVariables(env, gateway.port, gateway.token)),
  };
  const needed = [...policy.visible, ...policy.writable, ...policy.links, programs];
  const isInside = (folders: string[], path: string): boolean => folders.some((folder) => isWithin(folder, path));
  const line = wrap({
    command: quote(['exec', 'env', ...Object.entries(variables).map((pair) => pair.join('=')), ...argv]),
    needsNetworkRestriction: true,
    httpProxyPort: gateway?.port,
    proxyAuthToken: gateway?.token,
    // Opens trustd, without which Go verifies no certificate.
    enableWeakerNetworkIsolation: gateway !== undefined,
    allowLocalBinding: true,
    allowUnixSockets: [temp, policy.workspace],
    allowPty: true,
    readConfig: {
      denyOnly: policy.hidden,
      allowWithinDeny: needed.filter((path) => isInside(policy.hidden, path) && !policy.hidden.includes(path)),
    },
    writeConfig: {
      allowOnly: [...DEVICES, ...policy.writable],
      denyWithinAllow: [...policy.readOnly, ...policy.hidden.filter((path) => isInside(policy.writable, path))],
    },
  });
  return { argv: ['/bin/sh', '-c', line], env };
}

/**
 * The library forbids `.vscode`, `.idea` and the like anywhere under this process's folder, which may hold the
 * worktrees and the package caches. Packages are full of them, and the policy already names what must not be written.
 */
function wrap(settings: Parameters<typeof wrapCommandWithSandboxMacOS>[0]): string {
  const { cwd } = process;
  process.cwd = (): string => '/var/empty';
  try {
    return wrapCommandWithSandboxMacOS(settings);
  } finally {
    process.cwd = cwd;
  }
}
