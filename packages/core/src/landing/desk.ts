import { LandingQueue, type Piece, type Repository, type Verdict } from '@cadre/workspace';
import { type Release, Semaphore } from '../site/semaphore.ts';

type QueueOptions = Pick<ConstructorParameters<typeof LandingQueue>[0], 'unlanded' | 'onGate'> & {
  /** What file tools have written in the directory, which counts even where git ignores it. */
  written(): Promise<string[]>;
};

/** A directory that work goes into: the checkout, or an isolated writer's worktree. One holder at a time changes it. */
export class Desk {
  readonly directory: string;
  readonly #repository: Repository | undefined;
  readonly #options: QueueOptions;
  readonly #lock = new Semaphore(1);
  #queue: LandingQueue | undefined;
  #heldByWriter = false;
  #submitted = 0;
  #snapshotUnderWay: Promise<unknown> = Promise.resolve();
  #nextSnapshot: Promise<string> | undefined;

  constructor(directory: string, repository: Repository | undefined, options: QueueOptions) {
    this.directory = directory;
    this.#repository = repository;
    this.#options = options;
  }

  get repository(): Repository {
    if (!this.#repository) throw new Error(`${this.directory} is no longer in a git repository.`);
    return this.#repository;
  }

  get queue(): LandingQueue {
    const { repository, directory } = this;
    this.#queue ??= new LandingQueue({
      ...this.#options,
      repository,
      directory,
      exclusively: (job) => this.#lock.run(job),
    });
    return this.#queue;
  }

  get isHeldByWriter(): boolean {
    return this.#heldByWriter;
  }

  /** Whether work is on its way in, as opposed to waiting for a writer to let go. */
  get isLanding(): boolean {
    return this.#submitted > 0 && !this.#heldByWriter;
  }

  tryHold(): Release | undefined {
    const release = this.#lock.tryAcquire();
    return release && this.#held(release);
  }

  async hold(signal: AbortSignal): Promise<Release> {
    return this.#held(await this.#lock.acquire(signal));
  }

  async submit(piece: Piece): Promise<Verdict> {
    this.#submitted += 1;
    try {
      return await this.queue.submit(piece);
    } finally {
      this.#submitted -= 1;
    }
  }

  /** A snapshot taken no earlier than this call. Writers that start together share one. */
  snapshot(): Promise<string> {
    const take = (): Promise<string> => {
      this.#nextSnapshot = undefined;
      const snapshot = this.#options.written().then((paths) => this.repository.snapshot(this.directory, paths));
      this.#snapshotUnderWay = snapshot;
      return snapshot;
    };
    this.#nextSnapshot ??= this.#snapshotUnderWay.then(take, take);
    return this.#nextSnapshot;
  }

  forgetRequest(requestId: string): void {
    this.#queue?.forgetGroup(requestId);
  }

  #held(release: Release): Release {
    this.#heldByWriter = true;
    return () => {
      this.#heldByWriter = false;
      release();
    };
  }
}
