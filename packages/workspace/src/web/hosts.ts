/**
 * Whether entries such as `example.com`, `*.example.com`, `localhost:3000` or `*` cover a host. An entry
 * without a port covers every port; a host without one is on the web's usual ports.
 */
export function isHostAllowed(allowHosts: string[], host: string): boolean {
  const wanted = parseHost(host);
  if (!wanted) return false;
  return allowHosts.some((entry) => {
    const allowed = parseHost(entry);
    if (!allowed || (allowed.port && !(wanted.port ? [wanted.port] : ['80', '443']).includes(allowed.port))) {
      return false;
    }
    const isWildcard = allowed.name === '*' || allowed.name.startsWith('*.');
    return isWildcard ? wanted.name.endsWith(allowed.name.slice(1)) : wanted.name === allowed.name;
  });
}

/** The name is in the URL standard's form, so that one host has one spelling. */
function parseHost(text: string): { name: string; port?: string } | undefined {
  const [, name, port] = /^(\[[\da-f:.]+\]|[^\s:/\\@?#]+)(?::(\d+))?$/i.exec(text.trim()) ?? [];
  const url = name && URL.parse(`http://${name}`);
  return url ? { name: url.hostname.replace(/\.$/, ''), port } : undefined;
}
