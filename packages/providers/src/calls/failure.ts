import { CadreError } from '@cadre/protocol';
import type { Provider } from '../provider.ts';

export type FailureKind =
  | 'transient'
  | 'rate-limit'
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

/** llama.cpp and Ollama answer 500 to an image that they cannot take. */
const BAD_IMAGE = /image input|image: unknown format|failed to (load|decode|process) (the )?image/i;
const OVERFLOW =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|request_too_large|maximum prompt length|token count.*exceeds|exceeded model token limit|reduce the length/i;
const QUOTA =
  /insufficient[_ ](quota|balance|credits)|spend_limit|billing_error|credit.balance|exceeded_current_quota|(reached|hit) your [\w ]*usage limit|usage limit reached/i;
const AUTH = /authentication_error|permission_error|invalid.api.key|api.key.(is )?(not valid|invalid)|valid api key/i;
const RATE_LIMIT = /rate.limit|slow_down/i;
const REJECTED = /invalid_request_error|invalid_prompt|invalid_encrypted_content/;
const MAX_MESSAGE = 600;
/** A shorter key is a placeholder such as `ollama`, and taking it out would garble the message. */
const MIN_SECRET = 8;

/** `status` is left out for an error inside a stream. */
export function kindOf(said: string, status?: number): FailureKind {
  if (status === 402 || QUOTA.test(said)) return 'quota';
  if (status === 429) return 'rate-limit';
  if (status === 413 || OVERFLOW.test(said)) return 'overflow';
  if (status === 401 || status === 403 || AUTH.test(said)) return 'auth';
  if (said.includes('tool_use_failed')) return 'transient';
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
  const { error, message } = body as Record<string, unknown>;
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

function cureFor(kind: FailureKind, { preset, atVendor, config }: Provider): string {
  const variable = atVendor && !config.apiKey && preset?.keyVariable;
  const cures: Record<FailureKind, string> = {
    transient: 'Try again later, or pick another provider.',
    'rate-limit': 'Try again later, or give it fewer calls at a time.',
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

/** What the user is told. Servers quote keys back in their errors, so the key is taken out. */
export function explain(provider: Provider, failure: Failure, cure = cureFor(failure.kind, provider)): CadreError {
  const { apiKey = '' } = provider;
  const said = apiKey.length < MIN_SECRET ? failure.message : failure.message.replaceAll(apiKey, '[key]');
  const cause = said
    .replace(/\s+/g, ' ')
    .slice(0, MAX_MESSAGE)
    .replace(/[. ]+$/, '');
  return new ProviderError(failure.kind, cause, `Provider "${provider.id}" failed: ${cause}. ${cure}`);
}
