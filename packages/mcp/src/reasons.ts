import { type McpServerConfig, messageOf } from '@cadre/protocol';
import { SdkErrorCode } from '@modelcontextprotocol/client';

export const MAX_REASON = 500;
const SHORTEST_SECRET = 10;
const UNKNOWN_AUTHORITY = /self.signed certificate|unable to (verify the first|get (local )?issuer) certificate/i;
const TRUST_IT = "If you trust its authority, start Cadre with NODE_EXTRA_CA_CERTS set to that authority's PEM file.";

/** The values in a server's settings that may be credentials, less a scheme such as `Bearer`. */
function secretsOf(config: McpServerConfig): string[] {
  const values = Object.values(config.type === 'stdio' ? config.env : config.headers);
  return values
    .map((value) => value.replace(/^\w+ /, ''))
    .filter((value) => value.length >= SHORTEST_SECRET && !value.startsWith('/'));
}

/** A server that complains may quote what it was given. */
export function withoutSecrets(text: string, config: McpServerConfig): string {
  return secretsOf(config).reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
}

export function reasonOf(error: unknown, config: McpServerConfig): string {
  const { code, cause, message } = error as NodeJS.ErrnoException;
  if (config.type === 'stdio' && code === 'ENOENT') return `The program ${config.command} was not found.`;
  if (code === SdkErrorCode.ConnectionClosed) return 'It ended before it answered.';
  if (code === 'ERR_INVALID_URL') return 'Its address is not valid.';
  const reason =
    message === 'fetch failed'
      ? `It cannot be reached (${messageOf(cause) || (cause as NodeJS.ErrnoException).code}).`
      : messageOf(error);
  const shown = withoutSecrets(reason, config).slice(0, MAX_REASON).toWellFormed();
  return UNKNOWN_AUTHORITY.test(shown) ? `${shown}\n${TRUST_IT}` : shown;
}
