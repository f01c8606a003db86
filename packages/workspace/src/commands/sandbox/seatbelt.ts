import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { isWithin } from '../../disk/paths.ts';
import type { Program } from '../execute.ts';
import type { Policy } from './policy.ts';
import type { Gateway } from './proxy.ts';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty', '/dev/dtracehelper'];

/** The program, under a macOS sandbox profile. */
export function inSeatbelt(
  { argv, env }: Program,
  { policy, temp, gateway }: { policy: Policy; temp: string; gateway?: Gateway },
): Program {
  const needed = [...policy.visible, ...policy.writable];
  const isInside = (folders: string[], path: string): boolean => folders.some((folder) => isWithin(folder, path));
  const line = wrapCommandWithSandboxMacOS({
    command: quote(['exec', 'env', `TMPDIR=${temp}`, ...argv]),
    needsNetworkRestriction: true,
    httpProxyPort: gateway?.port,
    proxyAuthToken: gateway?.token,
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
