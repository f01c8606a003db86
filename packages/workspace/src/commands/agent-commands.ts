import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CadreError, type CommandEnd, messageOf } from '@cadre/protocol';
import { makePrivateFolder } from '../disk/entries.ts';
import { readIfPresent } from '../disk/system.ts';
import { namesIn, statIfReachable } from '../disk/walk.ts';
import type { CommandResult, Launch, Start } from './command.ts';
import { Log } from './log.ts';

const SETTLE_MS = 750;
const FIRST_OUTPUT_ROUNDS = 4;
const KEPT_MS = 7 * 86_400_000;
const LAST_WORDS = 2000;
/** A long output of what succeeded is mostly a list of passed tests. */
const CUT_SUCCESS = 6000;
const GONE = 'It is no longer running.';

/** Nobody is there to type, or to close an editor or a pager. */
const UNATTENDED = {
  ...{ EDITOR: 'true', VISUAL: 'true', GIT_EDITOR: 'true', GIT_SEQUENCE_EDITOR: 'true' },
  ...{ PAGER: 'cat', GIT_PAGER: 'cat', MANPAGER: 'cat', GH_PAGER: 'cat' },
  ...{ GIT_TERMINAL_PROMPT: '0', GH_PROMPT_DISABLED: '1', PIP_NO_INPUT: '1', DEBIAN_FRONTEND: 'noninteractive' },
  PYTHONUNBUFFERED: '1',
};

interface Followed {
  log: Log;
  /** While it runs. */
  running?: { stop: AbortController; ended: Promise<void>; since: number };
  ending: string;
}

export interface Ended extends CommandEnd {
  /** Its last unread output, and how it ended. */
  text: string;
}

export function endingOf({ exitCode, hint }: CommandResult): string {
  return [exitCode === null ? 'It was killed.' : `Exit code ${exitCode}.`, hint].filter(Boolean).join('\n');
}

/** The commands that agents run. Long output and that of background commands is kept, in a folder for each agent. */
export class AgentCommands {
  readonly #folder: string;
  /** By the path of the log. */
  readonly #followed = new Map<string, Followed>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  folderOf(owner: string): string {
    return join(this.#folder, owner);
  }

  /** Output longer than `room` is given as its head and tail, with the way to the rest. */
  async run(owner: string, start: Start, command: Launch, room: number): Promise<CommandResult> {
    let beginning = '';
    let kept: { id: string; log: Log } | undefined;
    const onOutput = (text: string): void => {
      kept?.log.add(text);
      if (kept) return;
      beginning += text;
      if (beginning.length <= room) return;
      kept = this.#open(owner);
      kept.log.add(beginning);
    };
    const result = await start({ ...command, env: UNATTENDED, onOutput });
    if (!kept) return result;
    const shown = result.exitCode === 0 ? Math.min(room, CUT_SUCCESS) : room;
    const [head, tail] = [beginning.slice(0, shown / 4), result.output.slice(-shown / 2)];
    const failures = result.exitCode === 0 ? '' : kept.log.failuresWithin(head.length, tail.length, shown / 4);
    const cut = `[The middle is cut. For the whole, use read_output with id ${kept.id}, or grep ${kept.log.file}]`;
    const parts = [
      head.replace(/\n.*$/, ''),
      cut,
      ...(failures ? ['[From the middle:]', failures, '[…]'] : []),
      tail.replace(/^.*\n(?=.)/, ''),
    ];
    return { ...result, output: parts.join('\n').toWellFormed() };
  }

  /** Starts one that runs until `signal` aborts, and gives its first moments. `onEnd` hears of any other end after that. */
  async start(
    owner: string,
    start: Start,
    command: Launch,
    room: number,
    onEnd: (end: Ended) => void,
  ): Promise<{ id: string; isRunning: boolean; text: string; end: CommandEnd }> {
    const { id, log } = this.#open(owner);
    const followed = this.#find(owner, id);
    const [stop, marker] = [new AbortController(), join(this.folderOf(owner), `${id}.running`)];
    const end: CommandEnd = { id, line: command.command, ending: 'failed', exitCode: null };
    let isHandedOver = false;
    writeFileSync(marker, command.command);
    const ended = start({
      ...command,
      env: UNATTENDED,
      outlasts: true,
      timeoutMs: Number.POSITIVE_INFINITY,
      signal: AbortSignal.any([stop.signal, ...(command.signal ? [command.signal] : [])]),
      onOutput(text, pending) {
        log.add(text);
        log.pending = pending;
      },
    })
      .then(
        (result) => {
          end.ending = result.exitCode === null ? 'killed' : 'exited';
          end.exitCode = result.exitCode;
          return endingOf(result);
        },
        (error) => {
          if (!stop.signal.aborted && !command.signal?.aborted) return messageOf(error);
          end.ending = 'stopped';
          return 'It was stopped.';
        },
      )
      .then((ending) => {
        Object.assign(followed, { ending, running: undefined });
        if (command.signal?.aborted) return;
        rmSync(marker, { force: true });
        // Whoever waits for it reads its output first.
        const tell = (): void => onEnd({ ...end, text: withEnding(log.takeEnd(LAST_WORDS), ending) });
        if (isHandedOver) setImmediate(tell);
      });
    followed.running = { stop, ended, since: Date.now() };
    for (let round = 0; round < FIRST_OUTPUT_ROUNDS && followed.running && log.unread === 0; round += 1)
      await Promise.race([ended, sleep(SETTLE_MS, undefined, { ref: false })]);
    command.signal?.throwIfAborted();
    isHandedOver = true;
    const isRunning = followed.running !== undefined;
    return { id, isRunning, end, text: isRunning ? log.take(room) : withEnding(log.take(room), followed.ending) };
  }

  /** What it has printed since it was last read, once it has ended or `waitMs` have passed. */
  async read(owner: string, id: string, waitMs: number, room: number, signal: AbortSignal): Promise<string> {
    const followed = this.#find(owner, id);
    if (followed.running)
      await Promise.race([followed.running.ended, sleep(waitMs, undefined, { signal, ref: false })]);
    const { log, running, ending } = followed;
    const state = running ? `It has been running for ${Math.round((Date.now() - running.since) / 1000)} s.` : ending;
    return withEnding(log.take(room) || '(no new output)', state);
  }

  async stop(owner: string, id: string): Promise<string> {
    const followed = this.#find(owner, id);
    followed.running?.stop.abort();
    await followed.running?.ended;
    return withEnding(followed.log.takeEnd(LAST_WORDS), followed.ending);
  }

  /** The background commands that went with their request or with a Cadre process. Each is given once. */
  takeLost(owner: string): Ended[] {
    const folder = this.folderOf(owner);
    const ids = existsSync(folder) ? namesIn(folder).flatMap((name) => /^(\d+)\.running$/.exec(name)?.[1] ?? []) : [];
    return ids
      .filter((id) => !this.#followed.get(join(folder, `${id}.log`))?.running)
      .map((id) => {
        const line = readIfPresent(join(folder, `${id}.running`));
        rmSync(join(folder, `${id}.running`));
        return {
          id,
          line,
          ending: 'stopped',
          exitCode: null,
          text: 'It ended with its request, or with Cadre. Start it again if you need it.',
        };
      });
  }

  expire(): void {
    for (const folder of namesIn(this.#folder).map((owner) => this.folderOf(owner)))
      if ((statIfReachable(folder)?.mtimeMs ?? 0) < Date.now() - KEPT_MS)
        rmSync(folder, { recursive: true, force: true });
  }

  #open(owner: string): { id: string; log: Log } {
    const folder = this.folderOf(owner);
    makePrivateFolder(folder);
    const id = String(namesIn(folder).filter((name) => name.endsWith('.log')).length + 1);
    writeFileSync(join(folder, `${id}.log`), '');
    return { id, log: this.#find(owner, id).log };
  }

  #find(owner: string, id: string): Followed {
    const file = join(this.folderOf(owner), `${id}.log`);
    if (!/^\d+$/.test(id) || !existsSync(file))
      throw new CadreError('invalid-input', `You have no command with id ${id}. Use the id that run_command gave.`);
    const followed = this.#followed.get(file) ?? { log: new Log(file), ending: GONE };
    this.#followed.set(file, followed);
    return followed;
  }
}

function withEnding(output: string, ending: string): string {
  return `${output.trimEnd()}\n${ending}`.trimStart();
}
