import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { CadreError } from '@cadre/protocol';
import {
  type Command,
  type CommandResult,
  type Ended,
  endingOf,
  isHostAllowed,
  type Placement,
  REGISTRIES,
} from '@cadre/workspace';
import * as z from 'zod';
import type { Call, Result } from '../agent/parts.ts';
import { headline } from '../base/text.ts';
import { sandboxProblem } from '../changes/sandbox.ts';
import type { Workspace } from '../changes/workspace.ts';
import { type Actor, addressOf } from '../requests/actor.ts';
import { leaveNote, post } from '../requests/mail.ts';
import { type Asker, permit } from './permission.ts';
import { defineTool, type Kit, text, unsaid } from './tool.ts';

const USUAL_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 3_600_000;

const INTERRUPTED = `Interrupted: Cadre was restarted while this command ran, and has not run it again. \
It may have had none, some or all of its effect, so check before you repeat it.`;

const LONGEST_OUTPUT = 30_000;
const MAX_WAIT_MS = 600_000;
/** A line that does nothing but go to a folder is meant to last. */
const ONLY_CD = /^cd +(?:"([^"$`]+)"|'([^']+)'|([^\s;&|$`~*-][^\s;&|$`*]*))(?: *(?:&&|;) *(?:pwd|export [^;&|\n]*))*$/;

type Output = Exclude<Result, string>;
type Commanding = Pick<Kit, 'actor' | 'machine' | 'lifetime'>;

/** Leaves room for how it ended, and for notices. */
function roomFor({ room }: Call): number {
  return Math.floor(Math.min(LONGEST_OUTPUT, room * 0.8));
}

function describe(result: CommandResult, timeoutMs: number): Output {
  const { exitCode, output, timedOut, hint } = result;
  if (exitCode === 0 && !timedOut) return { text: hint ? `${output.trimEnd()}\n${hint}` : output };
  const ending = timedOut
    ? `Timed out after ${timeoutMs} ms. Raise timeoutMs, or use background. ${hint ?? ''}`.trimEnd()
    : endingOf(result);
  return { text: [output.trimEnd(), ending].filter(Boolean).join('\n'), isError: true };
}

/** A failure keeps a run that is under way from ending before it has heard. */
export async function tellOfEnd(actor: Actor, { id, command, text, hasFailed }: Ended): Promise<void> {
  const letter = {
    source: 'notice',
    commandId: id,
    text: `Background command ${id} (${headline(command)}) has ended.\n${text}`,
  } as const;
  await actor.store.write(async (tx) => {
    const isAtWork = await tx.runs.count({ ...addressOf(actor), status: 'running' });
    await (hasFailed && isAtWork ? post : leaveNote)(tx, addressOf(actor), letter);
  });
}

async function startInBackground(
  { actor, machine, lifetime }: Commanding,
  command: Command,
  room: number,
): Promise<Output> {
  const { id, isRunning, hasFailed, text } = await machine.shell.agents.start(
    actor.conversation.id,
    { ...command, signal: AbortSignal.any([actor.signal, lifetime]) },
    room,
    // The store may have closed with Cadre.
    (end) => void tellOfEnd(actor, end).catch(() => undefined),
  );
  return isRunning
    ? { text: `Running in the background with id ${id}.\n${text}`, commandId: id }
    : { text: `It has already ended.\n${text}`, isError: hasFailed };
}

/** A folder of the project, as a path from its top. */
async function folderAt(workspace: Workspace, from: string, path: string): Promise<string | undefined> {
  const { relative, source } = (await workspace.files()).locate(isAbsolute(path) ? path : join(from, path), 'read');
  return !isAbsolute(relative) && statSync(source, { throwIfNoEntry: false })?.isDirectory() ? relative : undefined;
}

/** Where a command starts: at `cwd`, or where an earlier `cd` led if that is still there. */
async function startingFolder(workspace: Workspace, cwd: string | undefined, call: Call): Promise<string> {
  const wanted = cwd || call.earlier().findLast(({ folder }) => folder)?.folder;
  const folder = wanted ? await folderAt(workspace, '.', wanted) : '.';
  if (!folder && cwd) throw new CadreError('invalid-input', `${cwd} is no folder of the project.`);
  return folder ?? '.';
}

/** Below a second it is taken for seconds, which is what some agents' tools count in. */
function inMilliseconds(timeout: unknown): number {
  return Math.round(Number(timeout) * (Number(timeout) < 1000 ? 1000 : 1));
}

async function permitHosts(asker: Asker, hosts: string[], command: string, key: string): Promise<void> {
  const { allowHosts } = asker.settings.config.security;
  for (const host of hosts) {
    const isKnown = allowHosts.includes(host) || (host !== REGISTRIES && isHostAllowed(allowHosts, host));
    const what = host === REGISTRIES ? 'the package registries, and to write your package caches' : host;
    await permit(asker, 'reach_host', key, {
      subject: host,
      detail: command,
      why: isKnown ? undefined : `It asks to reach ${what}.`,
    });
  }
}

const runCommand = defineTool({
  name: 'run_command',
  description: `Run a shell line in your workspace, with no input and a 2 minute default timeout. \
\`background\` keeps it running until the request ends. Each of these asks the user: \`hosts\` lets a sandboxed command reach those ("registries" for installing packages); \
\`unsandboxed\` lifts the sandbox; \`inCheckout\` lands your work and runs it in the user's own checkout, as committing and pushing must.`,
  args: () => ({
    command: text(),
    timeoutMs: z.int().positive().optional(),
    background: z.boolean().optional(),
    hosts: z.array(text().toLowerCase()).max(50).optional(),
    unsandboxed: z.boolean().optional(),
    inCheckout: z.boolean().optional(),
    cwd: unsaid(z.string()),
  }),
  adapt: ({ timeout, sandbox_permissions: permissions, ...rest }) => ({
    ...(Number(timeout) > 0 ? { timeoutMs: inMilliseconds(timeout) } : { timeout: timeout ?? null }),
    ...(permissions === 'require_escalated' && { unsandboxed: true }),
    ...rest,
  }),
  needs: ['actor', 'settings', 'workspace', 'machine', 'lifetime'],
  writes: true,

  async assess({ command, unsandboxed, inCheckout }, { machine, settings }) {
    if (inCheckout) return { subject: command };
    return {
      subject: command,
      why: unsandboxed ? 'The agent asks to run it outside the sandbox.' : await sandboxProblem(machine, settings),
    };
  },

  async run(args, kit, call) {
    if (call.mark) return { text: INTERRUPTED, isError: true };
    const { command: line, background, hosts = [], unsandboxed, inCheckout } = args;
    const { actor, settings, workspace, machine } = kit;
    const timeoutMs = Math.min(args.timeoutMs ?? USUAL_TIMEOUT_MS, MAX_TIMEOUT_MS);
    const folder = await startingFolder(workspace, args.cwd, call);
    const start = async (placement: Placement, reworded = line): Promise<Output> => {
      const command = {
        ...placement,
        cwd: join(placement.cwd, folder),
        command: reworded,
        timeoutMs,
        signal: actor.signal,
      };
      await call.begin('started');
      if (background) return startInBackground(kit, command, roomFor(call));
      return describe(await machine.shell.agents.run(actor.conversation.id, command, roomFor(call)), timeoutMs);
    };

    if (inCheckout) {
      const why = 'It runs in your checkout itself, with no sandbox, once the agent’s work so far has landed.';
      await permit(kit, 'run_in_checkout', call.key, { subject: line, why });
      return workspace.inCheckout((cwd) => start({ cwd }));
    }
    const isConfined = !unsandboxed && !(await sandboxProblem(machine, settings));
    if (isConfined) await permitHosts(kit, hosts, line, call.key);
    const [result, notices] = await workspace.withCommand(
      line,
      { purpose: 'agent', isConfined, hosts, outlasts: background },
      start,
    );
    const path = result.isError ? undefined : ONLY_CD.exec(line)?.slice(1).find(Boolean);
    const next = path && (await folderAt(workspace, folder, path).catch(() => undefined));
    if (next && next !== '.') notices.push(`Commands now start in ${next}. File tools still start at the top.`);
    else if (folder !== '.' && !args.cwd && !next) notices.push(`[It ran in ${folder}.]`);
    const text = notices.length > 0 ? [result.text.trimEnd(), ...notices].join('\n\n').trimStart() : result.text;
    return { ...result, text, ...(next && { folder: next }) };
  },
});

export const COMMAND_TOOLS = [
  runCommand,
  defineTool({
    name: 'read_output',
    description: "Read a command's new output, after waiting up to `waitMs` for it to end.",
    args: () => ({ id: text(), waitMs: z.int().min(0).optional() }),
    needs: ['actor', 'machine'],
    run: ({ id, waitMs = 0 }, { actor: { conversation, signal }, machine }, call) =>
      machine.shell.agents.read(conversation.id, id, Math.min(waitMs, MAX_WAIT_MS), roomFor(call), signal),
  }),
  defineTool({
    name: 'stop_command',
    description: 'Stop a background command.',
    args: () => ({ id: text() }),
    needs: ['actor', 'machine'],
    run: ({ id }, { actor, machine }) => machine.shell.agents.stop(actor.conversation.id, id),
  }),
];
