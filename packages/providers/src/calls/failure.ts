import { CadreError, credentialsOf, parseJson } from '@cadre/protocol';
import type { Provider } from '../provider.ts';

export type FailureKind =
  | 'transient'
  | 'rate-limit'
  | 'overloaded'
  | 'unreachable'
  | 'unparsed-call'
  | 'crashed'
  | 'overflow'
  | 'auth'
  | 'quota'
  | 'not-found'
  | 'rejected';

/** One attempt that went wrong. Its kind decides whether there is another, and what the user is told. */
export class Failure extends Error {
  readonly kind: FailureKind;
  readonly retryAfterMs: number | undefined;

  constructor(kind: FailureKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/** A final failure, as the user is told it. */
export class ProviderError extends CadreError {
  readonly kind: FailureKind;
  /** The provider's own words. */
  readonly said: string;

  constructor(kind: FailureKind, said: string, message: string) {
    super(kind === 'overflow' ? 'context-overflow' : 'provider-error', message);
    this.kind = kind;
    this.said = said;
  }
}

/** The provider works, and asks for patience. */
export const isBusy = (kind: FailureKind): boolean => kind === 'rate-limit' || kind === 'overloaded';

/** llama.cpp and Ollama answer 500 to an image that they cannot take. */
const BAD_IMAGE = /image input|image: unknown format|failed to (load|decode|process) (the )?image/i;
const OVERFLOW =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|request_too_large|maximum (prompt|model) length|`max_new_tokens` must be|token count.*exceeds|exceeded model token limit|reduce the length/i;
const QUOTA =
  /insufficient[_ ](quota|balance|credits)|spend_limit|billing_error|credit.balance|exceeded_current_quota|(reached|hit) your [\w ]*usage limit|usage limit reached/i;
/** One request is more than a minute's allowance, so no wait helps. */
const OVER_ALLOWANCE = /request too large.*(tokens per min|TPM)/i;
const OVERLOADED = /overloaded|serviceUnavailable/i;
const AUTH =
  /authentication_error|permission_error|anthropic-workspace-id|invalid.api.key|api.key.(is )?(not valid|invalid)|valid api key/i;
const RATE_LIMIT = /rate.limit|slow_down|throttling/i;
const REJECTED = /invalid_request_error|invalid_prompt|invalid_encrypted_content|validationException/;
const MAX_MESSAGE = 600;
/** A shorter key is a placeholder such as `ollama`, and taking it out would garble the message. */
const MIN_SECRET = 8;

/** `status` is left out for an error inside a stream. */
export function kindOf(said: string, status?: number): FailureKind {
  if (status === 402 || QUOTA.test(said)) return 'quota';
  if (OVER_ALLOWANCE.test(said)) return 'overflow';
  if (status === 429) return 'rate-limit';
  if (status === 413 || OVERFLOW.test(said)) return 'overflow';
  if (status === 401 || status === 403 || AUTH.test(said)) return 'auth';
  if (said.includes('tool_use_failed')) return 'transient';
  if (status === 503 || status === 529 || OVERLOADED.test(said)) return 'overloaded';
  if (status === undefined)
    return RATE_LIMIT.test(said) ? 'rate-limit' : REJECTED.test(said) ? 'rejected' : 'transient';
  if (status === 404 || status < 400) return 'not-found';
  if (BAD_IMAGE.test(said)) return 'rejected';
  return status === 408 || status === 409 || status >= 500 ? 'transient' : 'rejected';
}

/** The readable part of an error body, however the server has wrapped it. */
function readable(body: unknown): string {
  if (Array.isArray(body) && body.length === 1) return readable(body[0]);
  if (typeof body !== 'object' || body === null) return String(body ?? '');
  const { error, message, metadata } = body as { error?: unknown; message?: unknown; metadata?: { raw?: unknown } };
  // OpenRouter's own message is "Provider returned error".
  if (metadata?.raw) return readable(parseJson(String(metadata.raw)) ?? metadata.raw);
  return error || message ? readable(error || message) : JSON.stringify(body);
}

function retryAfterMs(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const ms = Number(headers.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return ms > 0 ? ms : undefined;
}

export function httpFailure(status: number, body: unknown, headers: Headers): Failure {
  const kind = kindOf(JSON.stringify(body ?? ''), status);
  return new Failure(kind, `HTTP ${status} ${readable(body)}`, retryAfterMs(headers));
}

export function streamFailure(error: unknown): Failure {
  const code = (error as { code?: unknown } | null)?.code;
  const status = typeof code === 'number' && code >= 400 && code < 600 ? code : undefined;
  return new Failure(kindOf(JSON.stringify(error ?? ''), status), readable(error));
}

/** The causes that have a cure of their own, whatever their kind. */
const PARTICULAR_CURES: [said: RegExp, cure: string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|CERT_UNTRUSTED/,
    "Its certificate is not from a known authority. If you trust it, start Cadre with NODE_EXTRA_CA_CERTS set to that authority's PEM file.",
  ],
  [
    /\((ERR_TLS_)?CERT_\w+\)/,
    "Its certificate has expired or is not for that name. Check the address and this machine's clock.",
  ],
  [/anthropic-workspace-id/, "Give it the header anthropic-workspace-id, with your workspace's id, in its settings."],
  [/^the proxy answered/, 'Check HTTPS_PROXY, or name the host in NO_PROXY.'],
  [OVER_ALLOWANCE, "Raise the account's limit of tokens per minute, send less, or pick another model."],
];

function cureFor({ kind, message }: Failure, { preset, atVendor, config, apiKey }: Provider): string {
  const particular = PARTICULAR_CURES.find(([said]) => said.test(message));
  if (particular) return particular[1];
  if (kind === 'auth' && preset?.signIn && !apiKey)
    return `${preset.signIn} If you have, check that the account may use this model.`;
  const variable = atVendor && !config.apiKey && preset?.keyVariable;
  const cures: Record<FailureKind, string> = {
    transient: 'Try again later, or pick another provider.',
    'rate-limit': 'Try again later, or give it fewer calls at a time.',
    overloaded: 'It has been too busy to answer. Try again later, or pick another provider.',
    unreachable: 'Check that it is running, and check its address and any proxy.',
    'unparsed-call':
      'The server is not parsing tool calls: start it with the tool parser or chat template for this model, or pick another model.',
    crashed: 'Run the program in a terminal to see that it works, and update it.',
    overflow: 'Send less, start afresh with /clear, or pick a model with a larger context window.',
    auth: `Set a valid API key in its settings${variable ? ` or in ${variable}` : ''}.`,
    quota: "Its quota or credit is spent: add credit or raise the account's limit, or pick another provider.",
    'not-found': "Check the model's id and the provider's address.",
    rejected: 'Check the model and its settings, or pick another.',
  };
  return cures[kind];
}

/** What the user is told. Servers quote keys back in their errors, so those are taken out. */
export function explain(provider: Provider, failure: Failure, cure = cureFor(failure, provider)): CadreError {
  const said = credentialsOf({ ...provider.config, apiKey: provider.apiKey })
    .filter((secret) => secret.length >= MIN_SECRET)
    .reduce((text, secret) => text.replaceAll(secret, '[key]'), failure.message);
  const cause = said
    .replace(/\s+/g, ' ')
    .slice(0, MAX_MESSAGE)
    .replace(/[. ]+$/, '');
  return new ProviderError(failure.kind, cause, `Provider "${provider.id}" failed: ${cause}. ${cure}`);
}
