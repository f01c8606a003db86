import type { Memory } from '@cadre/memory';
import type { CadreEvent, ResponseOf, StoredEvent } from '@cadre/protocol';
import type { Places } from '@cadre/settings';
import { keepSearchCurrent } from '../host/indexing.ts';
import { type OpenServices, type Options, openServices } from '../host/open-services.ts';
import { Ownership } from '../host/ownership.ts';
import { watchPullRequests } from '../host/pull-requests.ts';
import type { Services } from '../host/services.ts';
import { Agents } from './agents.ts';
import { Approvals } from './approvals.ts';
import { Automations } from './automations.ts';
import { Board } from './board.ts';
import { Branches } from './branches.ts';
import { Changes } from './changes.ts';
import { Conversations } from './conversations.ts';
import { ForgeSetup } from './forge-setup.ts';
import { McpSetup } from './mcp.ts';
import { NoticeSetup } from './notices.ts';
import { removeProject } from './project-removal.ts';
import { Projects } from './projects.ts';
import { ProviderSetup } from './providers.ts';
import { PullRequests } from './pull-requests.ts';
import { Requests } from './requests.ts';
import { Spending } from './spending.ts';
import { startTour, type Tour } from './tour.ts';
import { Views } from './views.ts';
import { listWorkers } from './workers.ts';

/** Commands in, events out: all that the server and the command line see of the engine. */
export class Cadre {
  readonly #services: OpenServices;
  readonly #ownership: Ownership;
  readonly conversations: Conversations;
  readonly views: Views;
  readonly requests: Requests;
  readonly approvals: Approvals;
  readonly changes: Changes;
  readonly branches: Branches;
  readonly pullRequests: PullRequests;
  readonly automations: Automations;
  readonly notices: NoticeSetup;
  readonly board: Board;
  readonly projects: Projects;
  readonly agents: Agents;
  readonly providers: ProviderSetup;
  readonly forges: ForgeSetup;
  readonly mcp: McpSetup;
  readonly spending: Spending;
  readonly memory: Memory;
  readonly places: Places;

  static async open(options: Options): Promise<Cadre> {
    return new Cadre(await openServices(options));
  }

  private constructor(services: OpenServices) {
    this.#services = services;
    this.#ownership = new Ownership(services);
    this.changes = new Changes(services, this.#ownership);
    this.conversations = new Conversations(services, this.#ownership, this.changes);
    this.views = new Views(services);
    this.requests = new Requests(services, this.#ownership);
    this.approvals = new Approvals(services);
    this.branches = new Branches(services, this.#ownership);
    this.pullRequests = new PullRequests(services);
    this.automations = new Automations(services);
    this.notices = new NoticeSetup(services);
    this.board = new Board(services);
    this.projects = new Projects(services);
    this.agents = new Agents(services);
    this.providers = new ProviderSetup(services);
    this.forges = new ForgeSetup(services);
    this.mcp = new McpSetup(services);
    this.spending = new Spending(services);
    this.memory = services.memory;
    this.places = services.places;
  }

  get logError(): Services['logError'] {
    return this.#services.logError;
  }

  /** Every event from now on. The listener must neither throw nor block. */
  subscribe(listener: (event: CadreEvent) => void): () => void {
    const subscriptions = [this.#services.store.subscribe(listener), this.#services.streams.subscribe(listener)];
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }

  /** As `subscribe`, for the requests that this process runs: no other process observes the same event. */
  observeOwnWork(observer: (event: CadreEvent) => void): void {
    this.#ownership.observe(observer);
    this.#services.streams.subscribe(observer);
  }

  /** The provider keys, the token and other credentials, to be kept out of whatever is written down. */
  secrets(): string[] {
    return this.#services.shell.secrets.values();
  }

  eventsAfter(seq: number, limit: number): Promise<StoredEvent[]> {
    return this.#services.store.read.journal.after(seq, limit);
  }

  lastEventSeq(): Promise<number> {
    return this.#services.store.read.journal.lastSeq();
  }

  /** For a process that stays up. Gives the function that ends it. */
  keepSearchCurrent(): () => void {
    return keepSearchCurrent(this.#services);
  }

  /** For a process that stays up. Gives the function that ends it. */
  watchPullRequests(): () => void {
    return watchPullRequests(this.#services);
  }

  /** For a process that stays up, and serves the web app at `address`: runs automations, and sends the notices that were left. */
  keepUnattended(address: string): () => void {
    const { notices } = this.#services;
    notices.address = address;
    notices.flush(true);
    return this.automations.keepRunning();
  }

  listWorkers(): Promise<ResponseOf<'GET /workers'>> {
    return listWorkers(this.#services);
  }

  startTour(): Promise<Tour> {
    return startTour(this.#services, this.conversations);
  }

  removeProject(cwd: string, withConversations: boolean): Promise<void> {
    return removeProject(this.#services, this, cwd, withConversations);
  }

  /** Whatever is still open stays stored, for the next process to resume. */
  async close(): Promise<void> {
    await this.#services.close();
    this.#ownership.close();
  }
}
