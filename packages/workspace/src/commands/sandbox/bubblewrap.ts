import type { Program } from '../execute.ts';
import type { Guest } from './loopback.ts';
import { mountArguments, type Sources } from './mounts.ts';
import type { Policy } from './policy.ts';
import { javaProxyVariables } from './toolchains.ts';

const GATEWAY_SOCKET = '/dev/gateway.sock';
const GATEWAY_PORT = 31_280;
const OWN_HOSTS = 'localhost,.localhost,127.0.0.1,0.0.0.0,::1';

export interface Bubble extends Sources {
  bwrap: string;
  socat: string;
  cwd: string;
  policy: Policy;
  /** The socket of the command's gateway, if it may reach any host. */
  gateway?: string;
  /** Left out for a loopback of its own. */
  loopback?: Guest;
}

/** The program, inside namespaces of its own: it sees no other process, and has a loopback and no other network. */
export function inBubblewrap({ argv, env }: Program, bubble: Bubble): Program {
  const { bwrap, cwd, policy, gateway, loopback, layers } = bubble;
  const port = loopback?.gatewayPort ?? GATEWAY_PORT;
  // Through a shell, so that a missing program gives 127 here too.
  const script = [...(gateway ? relays(policy.hosts, port) : []), 'exec "$@"'].join('\n');
  return {
    argv: [
      ...(loopback?.wayIn ?? []),
      ...(layers?.wayIn ?? []),
      ...[bwrap, '--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent'],
      // On the way in, it may have become a namespace's root.
      ...['--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`],
      ...(loopback ? ['--share-net'] : []),
      ...mountArguments(policy, bubble),
      ...(gateway ? ['--ro-bind', gateway, GATEWAY_SOCKET] : []),
      ...['--chdir', cwd, '--', '/bin/sh', '-c', script, 'sandbox', ...argv],
    ],
    env: { ...env, TMPDIR: '/tmp', TMP: '/tmp', TEMP: '/tmp', ...(gateway && proxyVariables(env, bubble.socat, port)) },
  };
}

/** Shell lines that listen on the sandbox's loopback: for the gateway, and for each allowed port of the machine's. */
function relays(hosts: string[], gatewayPort: number): string[] {
  const targets = new Map([[gatewayPort, `UNIX-CONNECT:${GATEWAY_SOCKET}`]]);
  for (const host of hosts) {
    const [target, port] = /^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(host) ?? [];
    if (target) targets.set(Number(port), `PROXY:127.0.0.1:${target},proxyport=${gatewayPort}`);
  }
  return Array.from(targets, ([port, target]) => {
    const row = `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`;
    return `"$CADRE_SOCAT" -t 3600 TCP4-LISTEN:${port},bind=127.0.0.1,fork,backlog=128 ${target} >/dev/null 2>&1 &
until grep -q '${row}' /proc/net/tcp || ! kill -0 $! 2>/dev/null; do sleep 0.005; done`;
  });
}

function proxyVariables(env: Record<string, string>, socat: string, port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const variables = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: OWN_HOSTS };
  const capitals = Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value]);
  return {
    ...variables,
    ...Object.fromEntries(capitals),
    ...javaProxyVariables(env, port),
    NODE_USE_ENV_PROXY: '1',
    CADRE_SOCAT: socat,
  };
}
