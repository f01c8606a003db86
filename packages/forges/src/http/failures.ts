import { parseJson } from '@cadre/protocol';
import * as z from 'zod';
import { ForgeError, Refusal, Unavailable } from '../errors.ts';
import type { Site, Token } from '../site.ts';
import { type Answer, TIMEOUT_SECONDS } from './transport.ts';

const MAX_REASON = 300;

/** What a request is for, by the name of the permission that a fine-grained GitHub token needs for it. */
type Area = 'Metadata' | 'Contents' | 'Pull requests' | 'Issues' | 'Checks' | 'Commit statuses' | 'Actions' | 'Members';

const GITEA_SCOPES: Partial<Record<Area, string>> = { Issues: 'issue', Members: 'organization and read:user' };

export interface Purpose {
  /** Completes "Cadre could not …". */
  to: string;
  area: Area;
  isWrite?: boolean;
}

const Complaint = z.object({
  message: z.string().catch(''),
  errors: z
    .array(z.union([z.string(), z.object({ message: z.string().optional(), field: z.string().optional() })]))
    .catch([]),
});

/** Puts one host's failures into the user's words. */
export class Failures {
  readonly #site: Site;
  readonly #token: Token;
  readonly #host: string;

  constructor(site: Site, token: Token) {
    this.#site = site;
    this.#token = token;
    this.#host = new URL(site.url).host;
  }

  refused(purpose: Purpose, { status, text }: Answer): ForgeError {
    const failure = `Cadre could not ${purpose.to}`;
    return status >= 500
      ? new Unavailable(`${failure}: ${this.#host} is down or in trouble (HTTP ${status}). Try again later.`)
      : new Refusal(status, `${failure}: ${this.#explain(purpose, status, this.#reasonIn(text))}`);
  }

  limited(until: number): ForgeError {
    const time = new Date(until).toTimeString().slice(0, 8);
    return new Unavailable(
      `The rate limit of ${this.#host} is used up until ${time}. Cadre asks it nothing before then; try again afterwards.`,
    );
  }

  unreachable({ code, message }: NodeJS.ErrnoException): ForgeError {
    const cause = code ?? message;
    if (/CERT|SIGNATURE/.test(cause))
      return new ForgeError(
        `The certificate of ${this.#host} is not trusted (${cause}). If your own authority issued it, name that in NODE_EXTRA_CA_CERTS.`,
      );
    return new Unavailable(
      code === 'ETIMEDOUT'
        ? `${this.#host} did not answer in ${TIMEOUT_SECONDS} seconds. Try again later.`
        : `${this.#host} cannot be reached (${cause}). Check that it is up and that you are online, and try again.`,
    );
  }

  strange({ to }: Purpose): ForgeError {
    const kind = this.#site.type === 'github' ? 'GitHub' : 'Gitea';
    return new ForgeError(
      `Cadre could not ${to}: ${this.#host} did not answer as ${kind} does. Check the forge's type and url, and whether a sign-in page stands before it.`,
    );
  }

  #explain(purpose: Purpose, status: number, reason: string): string {
    const [host, token] = [this.#host, `the token in ${this.#token.source}`];
    const said = reason && ` (${reason})`;
    if (status < 400)
      return `${host} points to another address, where Cadre does not send ${token}. If the forge has moved, correct its url and the git remote.`;
    if (status === 401) return `${host} does not accept ${token}. It is wrong or has expired: replace it.`;
    if (status === 403)
      return `${host} does not allow it${said}. Check that ${token} has ${this.#scopeFor(purpose)}, and that its account has access.`;
    if (status === 404)
      return `it was not found on ${host}${purpose.isWrite ? said : ''}. Check that it exists, and that ${token} may see the repository.`;
    return `${host} refused it${said || ` (HTTP ${status})`}.`;
  }

  #scopeFor({ area, isWrite }: Purpose): string {
    const access = isWrite ? 'write' : 'read';
    if (this.#site.type === 'gitea') return `the scope ${access}:${GITEA_SCOPES[area] ?? 'repository'}`;
    return `the scope repo or, if it is fine-grained, ${access} access to ${area}`;
  }

  #reasonIn(text: string): string {
    const { message = '', errors = [] } = Complaint.safeParse(parseJson(text)).data ?? {};
    const details = errors.map((one) => (typeof one === 'string' ? one : (one.message ?? `${one.field} is not valid`)));
    const reason = details.join('; ') || message;
    return reason
      .replaceAll(this.#token.value, '…')
      .replace(/[\s\p{C}]+/gu, ' ')
      .trim()
      .slice(0, MAX_REASON);
  }
}
