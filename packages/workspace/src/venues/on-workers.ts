import { basename } from 'node:path';
import { CadreError, CallLost, type CallTerms, type CheckResult, type GateResult, type Workers } from '@cadre/protocol';
import { isFailure } from '../commands/checks.ts';
import type { CommandResult, Launch } from '../commands/command.ts';
import { LONGEST_TIMER_MS } from '../commands/execute.ts';
import { type GateJob, verdictOn } from '../gate/run-gate.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { takeEdits } from './edits.ts';
import { type Answer, type LineToWorker, lineToWorker, type Parcel, refusal } from './messages.ts';
import { packOf } from './packs.ts';
import { holdsDeniedFiles, type Packed, Parcels, type Sender } from './parcels.ts';
import { type CommandJob, type Prepared, THIS_MACHINE, type Venue } from './venue.ts';

export interface OnWorkersOptions extends Sender, Pick<CallTerms, 'onWait'> {
  /** Connects on first use. */
  workers(): Promise<Workers>;
  mask(text: string): string;
}

/** For a worker to end a command and send its edits. */
const GRACE_MS = 30_000;
const LAST_WORDS = 2000;
const NO_PROGRAM = 'This ran on a worker, which has only the programs on its own PATH.';

const parcelsOf = new WeakMap<Checkout, Parcels>();

/** Runs commands and gates on other machines, and trusts nothing of what comes back but a command's own say. */
export class OnWorkers implements Venue {
  readonly #options: OnWorkersOptions;

  constructor(options: OnWorkersOptions) {
    this.#options = options;
  }

  async hasRoomFor(gates: number): Promise<boolean> {
    return (await (await this.#options.workers()).freeSlots()) >= gates;
  }

  async gate(job: GateJob): Promise<GateResult> {
    const { repository, gate, tree, branch, changed = [] } = job;
    // Without a denied test, say, it could pass there and fail for the user.
    if (await holdsDeniedFiles(repository.checkout, tree, gate.setup)) return THIS_MACHINE.gate(job);
    const packed = await this.#pack(repository.checkout, { tree: Promise.resolve(tree), setup: gate.setup, branch });
    // A worker could not judge that change.
    if (changed.some((path) => packed.withheld.includes(path))) return THIS_MACHINE.gate(job);
    const [here, away] = [job.due.filter(({ local }) => local), job.due.filter(({ local }) => !local)];
    const remote = away.length > 0 ? await this.#gateAway({ ...job, due: away }, packed) : undefined;
    if (remote?.status === 'setup-failed') return remote;
    const local = here.length > 0 ? await THIS_MACHINE.gate({ ...job, due: here }) : undefined;
    if (local?.status === 'setup-failed') return local;
    return verdictOn(
      gate.commands.map(
        (command, at) =>
          remote?.checks[away.indexOf(command)] ??
          local?.checks[at] ?? { name: command.name, status: 'skipped', output: '', durationMs: 0 },
      ),
    );
  }

  async prepare(job: CommandJob): Promise<Prepared> {
    const { repository, worktree, setup, written, hosts } = job;
    const { key = '', filledFor: work = '', worker } = worktree.slot.record;
    const terms = { worker, signal: setup.signal, onWait: this.#options.onWait };
    return (await this.#options.workers()).call(terms, async (call) => {
      const line = lineToWorker(call);
      // Only now, since a sibling's work may have been merged in while it waited.
      const packed = await this.#pack(repository.checkout, { ...job, tree: worktree.files.snapshot(written) });
      const parcel = { ...packed.parcel, hosts: [...packed.parcel.hosts, ...hosts] };
      line.say({ kind: 'prepare', parcel, key, work, keys: repository.worktrees.keys });
      const { failure } = await answerOnceSupplied(line, 'prepared', repository.checkout, parcel);
      worktree.slot.update({ worker: call.peer });
      let isStarted = false;
      return {
        failure: failure?.map((check) => this.#shown(check, packed)),
        abandon: () => void (isStarted || call.close()),
        start: (launch) => {
          isStarted = true;
          return this.#run(line, job, packed, launch).finally(() => call.close());
        },
      };
    });
  }

  /** Its checks are those that are due, and no others. */
  async #gateAway({ repository: { checkout }, gate, due }: GateJob, packed: Packed): Promise<GateResult> {
    const workers = await this.#options.workers();
    const { parcel } = packed;
    return workers.call({ signal: gate.setup.signal, onWait: this.#options.onWait }, async (call) => {
      const line = lineToWorker(call);
      line.say({ kind: 'gate', parcel, commands: due, cwd: gate.cwd });
      const verdict = await answerOnceSupplied(line, 'verdict', checkout, parcel);
      call.close();
      if (verdict.tree !== parcel.tree) throw refusal('a verdict on another tree');
      const checks = verdict.checks.map((check) => this.#shown(check, packed));
      if (!verdict.isSetUp) return { status: 'setup-failed', checks };
      const isWhole =
        checks.length === due.length &&
        checks.every(({ name, status }, at) => name === due[at]?.name && status !== 'skipped');
      if (!isWhole) throw refusal('a verdict on other checks');
      return verdictOn(checks);
    });
  }

  /** From here on nothing is repeated. */
  async #run(line: LineToWorker, job: CommandJob, packed: Packed, launch: Launch): Promise<CommandResult> {
    const { command, folder, env, outlasts, timeoutMs, signal, onOutput } = launch;
    const { mask } = this.#options;
    const { filledFor } = job.worktree.slot.record;
    signal?.throwIfAborted();
    line.say({
      kind: 'start',
      command,
      folder,
      env,
      outlasts,
      timeoutMs: Number.isFinite(timeoutMs) ? timeoutMs : null,
    });
    const giveUpIn = (ms: number): NodeJS.Timeout =>
      setTimeout(() => line.call.close(), Math.min(ms, LONGEST_TIMER_MS));
    const timers = [giveUpIn(timeoutMs + GRACE_MS)];
    const stop = (): void => {
      line.say({ kind: 'stop' });
      timers.push(giveUpIn(GRACE_MS));
    };
    signal?.addEventListener('abort', stop);
    let lastWords = '';
    try {
      let heard = await line.hear('output', 'ended');
      for (; heard.kind === 'output'; heard = await line.hear('output', 'ended')) {
        const text = mask(heard.text);
        lastWords = (lastWords + text).slice(-LAST_WORDS);
        onOutput?.(text, () => '');
      }
      // A background command may end after its worktree has gone on to other work.
      const refused = job.worktree.slot.record.filledFor === filledFor ? await takeEdits(job, packed, heard) : [];
      signal?.throwIfAborted();
      const { result } = heard;
      const output = mask(result.output);
      const hints = [
        result.hint,
        ...(result.exitCode === 0 ? [] : lacking(output, packed)),
        refused.length > 0 && `Commands may not change ${refused.slice(0, 10).join(', ')}, so that was not kept.`,
      ];
      return { ...result, output, stdout: output, stderr: '', hint: hints.filter(Boolean).join('\n') || undefined };
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof CallLost ? interruption(error, lastWords) : error;
    } finally {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    }
  }

  #pack(checkout: Checkout, contents: Parameters<Parcels['pack']>[0]): Promise<Packed> {
    const parcels = parcelsOf.get(checkout) ?? new Parcels(checkout);
    parcelsOf.set(checkout, parcels);
    return parcels.pack(contents, this.#options);
  }

  #shown(check: CheckResult, packed: Packed): CheckResult {
    const output = this.#options.mask(check.output);
    const hint = [check.hint, ...(isFailure(check) ? lacking(output, packed) : [])].filter(Boolean).join('\n');
    return { ...check, output, ...(hint && { hint }) };
  }
}

/** The worker may first ask for what it lacks of the parcel's trees. */
async function answerOnceSupplied<Kind extends 'prepared' | 'verdict'>(
  line: LineToWorker,
  kind: Kind,
  { git }: Checkout,
  { tree, head, maxMb }: Parcel,
): Promise<Answer<Kind>> {
  const first: Answer<'lacks' | 'prepared' | 'verdict'> = await line.hear<'lacks' | 'prepared' | 'verdict'>(
    'lacks',
    kind,
  );
  if (first.kind !== 'lacks') return first as Answer<Kind>;
  line.say({ kind: 'pack' }, await packOf(git, [tree, head.tree], first.has, maxMb));
  return line.hear(kind);
}

/** What a failure may be owed to that the server has and a worker does not. */
function lacking(output: string, { withheld }: Packed): string[] {
  const missed = withheld.filter((path) => output.includes(basename(path))).slice(0, 10);
  const secrets = `Workers get no secret or denied files unless the user names them in workers.passFiles. Missing there: ${missed.join(', ')}.`;
  return [...(missed.length > 0 ? [secrets] : []), ...(output.includes(': command not found') ? [NO_PROGRAM] : [])];
}

function interruption({ message }: CallLost, lastWords: string): CadreError {
  return new CadreError(
    'workspace-error',
    `${lastWords.trimEnd()}\nInterrupted: this command ran on a worker, and has not been run again. ${message}. \
Its edits to the project are gone, and so may be earlier build output. Check for any other effect before you repeat it.`.trimStart(),
  );
}
