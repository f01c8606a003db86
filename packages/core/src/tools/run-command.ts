import { CadreError } from '@cadre/protocol';
import { type CommandResult, endingOf, isHostAllowed, REGISTRIES, type Start, startAt } from '@cadre/workspace';
import * as z from 'zod';
import { sandboxProblem } from '../changes/sandbox.ts';
import { type Output, roomFor, startInBackground } from './background.ts';
import { folderAfter, startingFolder } from './command-folder.ts';
import { type Asker, permit } from './permission.ts';
import { defineTool, text, unsaid } from './tool.ts';

const USUAL_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 3_600_000;

const INTERRUPTED = `Interrupted: Cadre was restarted while this command ran, and has not run it again. \
It may have had none, some or all of its effect, so check before you repeat it.`;

function describe(result: CommandResult, timeoutMs: number): Output {
  const { exitCode, output, timedOut, hint } = result;
  if (exitCode === 0 && !timedOut) return { text: hint ? `${output.trimEnd()}\n${hint}` : output };
  const ending = timedOut
    ? `Timed out after ${timeoutMs} ms. Raise timeoutMs, or use background. ${hint ?? ''}`.trimEnd()
    : endingOf(result);
  return { text: [output.trimEnd(), ending].filter(Boolean).join('\n'), isError: true };
}

/** `server &` would end with the line that started it. */
function leavesBehind(line: string): boolean {
  return /\s&(\s|$)/.test(line) && !/\b(wait|kill|pkill)\b/.test(line);
}

/** Some agents' tools count in seconds. That is what a small number means, or a round number of minutes. */
function inMilliseconds(timeout: unknown): number {
  return Math.round(
    Number(timeout) * (Number(timeout) < 1000 || [1200, 1800, 3600].includes(Number(timeout)) ? 1000 : 1),
  );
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

export const runCommand = defineTool({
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
  order: 'writing',
  needs: ['actor', 'settings', 'workspace', 'machine', 'lifetime'],
  writes: true,

  async assess({ command, unsandboxed, inCheckout }, { actor, machine, settings }) {
    if (inCheckout && actor.conversation.branch)
      throw new CadreError(
        'invalid-input',
        'Your work is for a branch, so nothing runs in the checkout. Cadre makes the commits, and open_pull_request pushes them.',
      );
    if (inCheckout) return { subject: command, isPermittedLater: true };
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
    const runWith = async (start: Start): Promise<Output> => {
      const command = background && leavesBehind(line) ? `${line}\nwait` : line;
      const launch = { command, folder, timeoutMs, signal: actor.signal };
      await call.begin('started');
      if (background) return startInBackground(kit, start, launch, roomFor(call));
      return describe(await machine.shell.agents.run(actor.conversation.id, start, launch, roomFor(call)), timeoutMs);
    };

    if (inCheckout) {
      const why = 'It runs in your checkout itself, with no sandbox, once the agent’s work so far has landed.';
      await permit(kit, 'run_in_checkout', call.key, {
        subject: line,
        why: folder === '.' ? why : `${why} It starts in ${folder}.`,
      });
      return workspace.inCheckout((cwd) => runWith(startAt(machine.shell.run, { cwd })));
    }
    const isConfined = !unsandboxed && !(await sandboxProblem(machine, settings));
    if (isConfined) await permitHosts(kit, hosts, line, call.key);
    const [result, notices] = await workspace.commands.run(
      line,
      { isConfined, staysHere: unsandboxed, hosts, outlasts: background },
      runWith,
    );
    if (!background && leavesBehind(line))
      notices.push('What it started with & has been ended. To keep a server, use background.');
    const next = result.isError ? undefined : await folderAfter(workspace, folder, line);
    if (next && next !== '.') notices.push(`Commands now start in ${next}. File tools still start at the top.`);
    else if (folder !== '.' && !args.cwd && !next) notices.push(`[It ran in ${folder}.]`);
    const text = notices.length > 0 ? [result.text.trimEnd(), ...notices].join('\n\n').trimStart() : result.text;
    return { ...result, text, ...(next && { folder: next }) };
  },
});
