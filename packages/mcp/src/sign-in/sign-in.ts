import { randomUUID } from 'node:crypto';
import { CadreError } from '@cadre/protocol';
import { type AuthOptions, auth, type OAuthClientProvider } from '@modelcontextprotocol/client';
import { fetchWithin } from '../fetch.ts';
import { limitOf } from '../limits.ts';
import { reasonOf } from '../reasons.ts';
import type { Challenge, RemoteServer } from '../server.ts';
import { type Callback, listenForCallback } from './callback.ts';
import type { Grant } from './grants.ts';

const LIMIT_MINUTES = 10;

const answerIn = (address: string): URLSearchParams => URL.parse(address.trim())?.searchParams ?? new URLSearchParams();

/** One sign-in, from discovery to the tokens. Nothing is kept of one that fails, so an earlier grant outlives it. */
export class SignIn {
  /** Where the user agrees. */
  url = '';
  /** Whether the browser is sent back to the page that `begin` was given. */
  returnsToPage = false;
  /** Undefined once the user is signed in, or else why not. */
  readonly outcome: Promise<CadreError | undefined>;
  readonly #server: RemoteServer;
  readonly #options: AuthOptions;
  readonly #keep: (grant: Grant) => Promise<void>;
  readonly #state = randomUUID();
  readonly #grant: Partial<Grant> = {};
  #settle: (failure?: CadreError) => void = () => {};
  #isOpen = true;
  #redirectUrl = '';
  #verifier = '';
  #callback: Callback | undefined;

  constructor(
    server: RemoteServer,
    challenge: Challenge,
    env: NodeJS.ProcessEnv,
    keep: (grant: Grant) => Promise<void>,
  ) {
    const { url: serverUrl, oauth: { clientId, clientSecret, scopes } = {} } = server.config;
    const fetchFn = fetchWithin(limitOf('MCP_TIMEOUT', env).ms);
    this.#server = server;
    this.#options = { ...challenge, ...(scopes && { scope: scopes }), serverUrl, fetchFn };
    this.#keep = keep;
    if (clientId) this.#grant.client = { client_id: clientId, client_secret: clientSecret };
    this.outcome = new Promise((resolve) => {
      this.#settle = resolve;
    });
    setTimeout(
      () => this.#end(this.#failure(`No answer came in ${LIMIT_MINUTES} minutes.`)),
      LIMIT_MINUTES * 60_000,
    ).unref();
  }

  begin(page: string | undefined): Promise<void> {
    const { clientId, callbackPort } = this.#server.config.oauth ?? {};
    // A client that was registered by hand has one fixed address to come back to.
    const back = clientId || callbackPort ? undefined : page;
    this.returnsToPage = back !== undefined;
    return this.#step(async () => {
      if (!back) this.#callback = await listenForCallback(callbackPort ?? 0, (address) => this.finish(address));
      this.#redirectUrl = this.#callback?.url ?? back ?? '';
      await auth(this.#provider(), this.#options);
      if (!/^https?:/.test(this.url)) throw new Error('Its sign-in page is not a web address.');
    });
  }

  awaits(address: string): boolean {
    return this.#isOpen && answerIn(address).get('state') === this.#state;
  }

  /** An address that is not its own answer is refused, and it goes on waiting. */
  async finish(address: string): Promise<void> {
    if (!this.awaits(address))
      throw new CadreError('invalid-input', 'This address is not the answer to the sign-in that is under way.');
    this.#isOpen = false;
    const { code, iss, error, error_description: description } = Object.fromEntries(answerIn(address));
    await this.#step(async () => {
      if (!code)
        throw new Error(error === 'access_denied' ? 'It was declined.' : (description ?? error ?? 'No code came.'));
      await auth(this.#provider(), { ...this.#options, authorizationCode: code, iss });
      await this.#keep(this.#grant as Grant);
    });
    this.#end();
  }

  cancel(): void {
    this.#end(this.#failure('It was given up.'));
  }

  async #step(perform: () => Promise<void>): Promise<void> {
    try {
      await perform();
    } catch (error) {
      const reason = reasonOf(error, this.#server.config);
      const cure = /regist/i.test(reason)
        ? '\nIf it lets no client register, give it a client ID, or a key in a header.'
        : '';
      const failure = this.#failure(reason + cure);
      this.#end(failure);
      throw failure;
    }
  }

  #failure(reason: string): CadreError {
    return new CadreError('provider-error', `Not signed in to ${this.#server.name}: ${reason}`);
  }

  #end(failure?: CadreError): void {
    this.#isOpen = false;
    this.#callback?.close();
    this.#settle(failure);
  }

  #provider(): OAuthClientProvider {
    const grant = this.#grant;
    return {
      redirectUrl: this.#redirectUrl,
      clientMetadata: {
        client_name: 'Cadre',
        redirect_uris: [this.#redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      sdkLogger: {},
      state: () => this.#state,
      tokens: () => undefined,
      saveTokens: (tokens) => void Object.assign(grant, { tokens }),
      clientInformation: () => grant.client,
      saveClientInformation: (client) => void Object.assign(grant, { client }),
      discoveryState: () => grant.discovery,
      saveDiscoveryState: (discovery) => void Object.assign(grant, { discovery }),
      codeVerifier: () => this.#verifier,
      saveCodeVerifier: (verifier) => {
        this.#verifier = verifier;
      },
      redirectToAuthorization: ({ href }) => {
        this.url = href;
      },
    };
  }
}
