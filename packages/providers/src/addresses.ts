const PRIVATE_HOST =
  /^((10|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.[\d.]+|\[f[cde].*|[\w-]+|.*\.(local|localhost|internal|lan|home\.arpa|ts\.net))$/;

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(hostname);

/** Whether an address is on this machine or on the user's own network. */
export function isPrivate(address: string | undefined): boolean {
  const url = address && URL.canParse(address) ? new URL(address) : undefined;
  return url !== undefined && (isLoopback(url) || PRIVATE_HOST.test(url.hostname));
}
