import { CadreError, type McpState, messageOf } from '@cadre/protocol';
import { type Connection, NeedsSignIn, type ServedTool, type Server, takesSignIn } from './server.ts';
import type { Session, Surroundings } from './session.ts';
import { Grants } from './sign-in/grants.ts';
import type { SignIn } from './sign-in/sign-in.ts';

/** A failure to start is remembered for this long, so that a dead server does not slow every run. */
const RETRY_AFTER_MS = 60_000;

interface Link {
  name: string;
  stop: AbortController;
  started: Promise<Session>;
  session?: Session;
  failure?: { error: unknown; retryAt: number; token: string | undefined };
}

interface Status {
  state: McpState;
  problem: string | null;
  tools: ServedTool[];
  isSignedIn: boolean;
}

const keyOf = ({ folder, name, config }: Server): string => JSON.stringify([folder, name, config]);

/** A process's connections to MCP servers, and its sign-ins. The SDK is loaded with the first of either. */
export class McpServers {
  readonly #surroundings: Surroundings;
  readonly #grants: Grants;
  readonly #links = new Map<string, Link>();
  readonly #signIns = new Map<string, SignIn>();

  constructor({ home, ...rest }: Omit<Surroundings, 'grants'> & { home: string }) {
    this.#grants = new Grants(home);
    this.#surroundings = { ...rest, grants: this.#grants };
  }

  /** The server's connection while it lasts, and then a new one. */
  connect(server: Server): Promise<Connection> {
    const known = this.#linkOf(server);
    return (known && (!known.failure || Date.now() < known.failure.retryAt) ? known : this.#start(server)).started;
  }

  /** Its status then tells how that went. */
  async reconnect(server: Server): Promise<void> {
    await this.#end(([key]) => key === keyOf(server));
    await this.connect(server).catch(() => {});
  }

  /** Starts nothing. */
  statusOf(server: Server): Status {
    const link = this.#linkOf(server);
    const idle = { problem: null, tools: [], isSignedIn: this.#tokenOf(server) !== undefined };
    if (!link) return { ...idle, state: 'not-started' };
    const { session, failure } = link;
    if (failure?.error instanceof NeedsSignIn)
      return { ...idle, state: 'needs-sign-in', problem: failure.error.message };
    if (failure) return { ...idle, state: 'failed', problem: messageOf(failure.error) };
    return session ? { ...idle, state: 'ready', tools: session.tools } : { ...idle, state: 'starting' };
  }

  /** `page` is where the browser should come back to, if that is possible. It replaces a sign-in that is under way. */
  async beginSignIn(server: Server, page?: string): Promise<SignIn> {
    if (!takesSignIn(server)) {
      const why = server.config.type === 'stdio' ? 'is a program on this machine' : 'has an Authorization header';
      throw new CadreError('invalid-input', `${server.name} ${why}, so there is nothing to sign in to.`);
    }
    const known = this.#linkOf(server)?.failure?.error;
    const refusal: unknown = known instanceof NeedsSignIn ? known : await this.connect(server).catch((error) => error);
    const challenge = refusal instanceof NeedsSignIn ? refusal.challenge : {};
    const { SignIn } = await import('./sign-in/sign-in.ts');
    this.#signIns.get(server.name)?.cancel();
    const signIn = new SignIn(server, challenge, this.#surroundings.env, async (grant) => {
      this.#grants.save(server, grant);
      await this.reconnect(server);
    });
    this.#signIns.set(server.name, signIn);
    await signIn.begin(page);
    return signIn;
  }

  /** `address` is where the browser was sent after the user's answer. */
  async finishSignIn(address: string): Promise<void> {
    const signIn = [...this.#signIns.values()].find((one) => one.awaits(address));
    if (!signIn) throw new CadreError('invalid-input', 'No sign-in waits for this address. Sign in again.');
    await signIn.finish(address);
  }

  async signOut(server: Server): Promise<void> {
    if (takesSignIn(server)) this.#grants.remove(server);
    await this.disconnect(server.name);
  }

  /** Ends the servers of this name, in every folder. */
  disconnect(name: string): Promise<void> {
    this.#signIns.get(name)?.cancel();
    return this.#end(([, link]) => link.name === name);
  }

  secrets(): string[] {
    return this.#grants.secrets();
  }

  close(): Promise<void> {
    for (const signIn of this.#signIns.values()) signIn.cancel();
    return this.#end(() => true);
  }

  #tokenOf(server: Server): string | undefined {
    return takesSignIn(server) ? this.#grants.of(server)?.tokens.access_token : undefined;
  }

  /** A failure says nothing once the user has signed in, which any process may have seen to. */
  #linkOf(server: Server): Link | undefined {
    const link = this.#links.get(keyOf(server));
    return link?.failure && link.failure.token !== this.#tokenOf(server) ? undefined : link;
  }

  #start(server: Server): Link {
    const fail = (error: unknown, pauseMs: number): void => {
      link.failure ??= { error, retryAt: Date.now() + pauseMs, token: this.#tokenOf(server) };
    };
    const stop = new AbortController();
    const started = import('./session.ts').then(async ({ Session }) => {
      const session = new Session(server, this.#surroundings, (reason) => fail(reason, 0));
      await session.start(stop.signal);
      link.session = session;
      return session;
    });
    started.catch((error) => fail(error, RETRY_AFTER_MS));
    const link: Link = { name: server.name, stop, started };
    this.#links.set(keyOf(server), link);
    return link;
  }

  async #end(isMeant: (entry: [key: string, link: Link]) => boolean): Promise<void> {
    const closing = [...this.#links].filter(isMeant).map(async ([key, { stop, started }]) => {
      this.#links.delete(key);
      stop.abort();
      await (await started).close();
    });
    await Promise.allSettled(closing);
  }
}
