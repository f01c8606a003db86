import { relative } from 'node:path';
import { CadreError } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import {
  bearsOnInstall,
  inFolder,
  isOnlyGit,
  keepsInGit,
  type Placement,
  type Setup,
  type Start,
  THIS_MACHINE,
  type Worktree,
} from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { changeInWorktree } from './change.ts';
import { setupFor } from './gate.ts';
import { mayMakeRepository, mayRevert, refuseToGoOnForUser, watchGit } from './git-notices.ts';
import type { Targets } from './targets.ts';
import { venueFor } from './venue.ts';
import { BUILT_MEANWHILE, gateOutput } from './wording.ts';
import type { Writing } from './writing.ts';

const SERVER_ON_WORKER =
  'Your background commands run on another machine, which this browser cannot reach. Use curl, or start the server again with unsandboxed, which runs it here.';

const NO_INSTALLS: Partial<Setup> = { commands: [], owed: [], groundwork: [] };

/** How a command is to run. */
interface CommandTerms {
  isConfined: boolean;
  /** It runs on this machine, even if there are workers. */
  staysHere?: boolean;
  /** Beyond those that the settings allow. */
  hosts?: string[];
  /** It goes on in the background. */
  outlasts?: boolean;
  /** Files that commands have changed, which may call for an install. */
  manifests?: string[];
}

interface Parts {
  actor: Actor;
  targets: Targets;
  settings: Settings;
  writing: Writing;
  /** The worktree that the run reads, if any. */
  current(): Promise<Worktree | undefined>;
}

/** Finds a place for a run's commands and hooks: its worktree, on this machine or on a worker. */
export class Commands {
  readonly #actor: Actor;
  readonly #targets: Targets;
  readonly #settings: Settings;
  readonly #writing: Writing;
  readonly #current: Parts['current'];
  /** Its latest background command runs on a worker. */
  #isServingElsewhere = false;
  /** How many of its commands are under way on a worker. */
  #runningElsewhere = 0;

  constructor({ actor, targets, settings, writing, current }: Parts) {
    this.#actor = actor;
    this.#targets = targets;
    this.#settings = settings;
    this.#writing = writing;
    this.#current = current;
  }

  /** Runs an agent's command in its worktree. `notices` are what the model should know beside the output. */
  async run<Result>(
    line: string,
    { isConfined, staysHere, hosts = [], outlasts, manifests = [] }: CommandTerms,
    use: (start: Start) => Promise<Result>,
  ): Promise<[Result, notices: string[]]> {
    const { id, branch } = this.#actor.conversation;
    const { around, repository } = this.#targets;
    const worktree = await this.#writing.act();
    const change = await this.#writing.change();
    refuseToGoOnForUser(line, change?.head ?? null);
    if (outlasts) this.#targets.keepForCommand(id);
    if (mayRevert(line))
      await this.#writing.update(({ progress }) => ({ progress: { ...progress, mayHaveReverted: true } }));
    if (mayMakeRepository(line)) worktree.slot.update({ mustBeRemade: true });
    // A worker has the files but not their history, and what git records there never comes back.
    const { workers } = this.#settings.config;
    const isGitBesideWorkers = workers && isOnlyGit(line);
    const isHere = staysHere || !workers || isGitBesideWorkers || keepsInGit(line);
    const setup = { ...(await this.#setup()), ...(isGitBesideWorkers && NO_INSTALLS) };
    if (outlasts) this.#isServingElsewhere = !isHere;
    const venue = isHere ? THIS_MACHINE : await venueFor(around, this.#settings, this.#actor);
    const written = [...new Set([...(change?.progress.written ?? []), ...manifests])];
    const job = { repository, worktree, written, branch: branch ?? undefined };
    const { failure, start, abandon } = await venue.prepare({ ...job, setup, isConfined, hosts });
    const gitNotice = watchGit(worktree, line, branch);
    const counted: Start = (launch) => {
      this.#runningElsewhere += 1;
      return start(launch).finally(() => {
        this.#runningElsewhere -= 1;
      });
    };
    const result = await use(isHere ? start : counted).finally(abandon);
    const notices = [
      failure && `Before this command, installing the dependencies failed:\n${gateOutput({ checks: failure }, 3000)}`,
      gitNotice(),
      isHere && !outlasts && (await worktree.builds.catchUp()) && BUILT_MEANWHILE,
    ];
    return [result, notices.filter((notice) => typeof notice === 'string')];
  }

  /** Where a hook runs: in the worktree if there is one. */
  async placeHook(isConfined: boolean): Promise<Placement> {
    const { store, conversation } = this.#actor;
    const [worktree, setup] = [await this.#current(), await this.#setup()];
    const change = worktree && (await changeInWorktree(store.read, worktree.slot.record.key ?? ''));
    await worktree?.prepare(setup, isConfined, change?.progress.written ?? []);
    const terms = isConfined && setup.sandbox ? { ...setup.sandbox, purpose: 'check' as const } : undefined;
    return (worktree ?? inFolder(conversation.checkout)).placement(
      relative(conversation.checkout, conversation.project),
      terms,
    );
  }

  /** How a program gets to the loopback of its sandboxed servers, if any is running. */
  async wayIntoLoopback(): Promise<string[] | undefined> {
    if (this.#isServingElsewhere) throw new CadreError('invalid-input', SERVER_ON_WORKER);
    const worktree = await this.#current();
    return worktree && this.#targets.around.shell.wayIntoLoopback(worktree.directory);
  }

  /**
   * Before work is delivered, a command that does nothing brings in what an implied install adds to a lockfile, and
   * what background commands have written on a worker. If it cannot run, the gate says why. False if none is needed.
   */
  async catchUp(changed: string[]): Promise<boolean> {
    const manifests = changed.filter(bearsOnInstall);
    const installs = this.#settings.config.agent.worktrees.setupCommands.length === 0 && manifests.length > 0;
    if (!installs && this.#runningElsewhere === 0) return false;
    const { signal } = this.#actor;
    const nothing = { command: ':', folder: '.', timeoutMs: 60_000, signal };
    await this.run(':', { isConfined: true, manifests }, (start) => start(nothing)).catch(() =>
      signal.throwIfAborted(),
    );
    return true;
  }

  async #setup(): Promise<Setup> {
    const { store, conversation, signal } = this.#actor;
    return { ...(await setupFor(this.#targets.around, store.read, conversation, this.#settings)), signal };
  }
}
