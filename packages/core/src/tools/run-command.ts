import { type CommandResult, isHostAllowed, type Placement, REGISTRIES } from '@cadre/workspace';
import * as z from 'zod';
import { sandboxProblem } from '../changes/sandbox.ts';
import { type Asker, permit } from './permission.ts';
import { defineTool, text } from './tool.ts';

const USUAL_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 3_600_000;

const INTERRUPTED = `Interrupted: Cadre was restarted while this command ran, and has not run it again. \
It may have had none, some or all of its effect, so check before you repeat it.`;

interface Output {
  text: string;
  isError?: boolean;
}

function describe({ exitCode, output, timedOut, hint }: CommandResult, timeoutMs: number): Output {
  const ending = timedOut
    ? `Timed out after ${timeoutMs} ms. Raise timeoutMs, or use background.`
    : `Exit code ${exitCode ?? 'none: killed'}.`;
  if (exitCode === 0 && !timedOut) return { text: hint ? `${output.trimEnd()}\n${hint}` : output };
  return { text: [output.trimEnd(), ending, hint].filter(Boolean).join('\n'), isError: true };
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
It may be sandboxed: no network, no writes elsewhere. Each of these asks the user: \`hosts\` lets it reach those ("registries" for installing packages); \
\`unsandboxed\` lifts the sandbox; \`inCheckout\` lands your work and runs it in the user's own checkout, as committing and pushing must. \
\`background\` keeps it running until the request ends; only an unsandboxed server can be reached by other commands.`,
  args: () => ({
    command: text(),
    timeoutMs: z.int().positive().optional(),
    background: z.boolean().optional(),
    hosts: z.array(text().toLowerCase()).max(50).optional(),
    unsandboxed: z.boolean().optional(),
    inCheckout: z.boolean().optional(),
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

  async run(
    { command: line, timeoutMs: asked = USUAL_TIMEOUT_MS, background, hosts = [], unsandboxed, inCheckout },
    kit,
    call,
  ) {
    if (call.mark) return { text: INTERRUPTED, isError: true };
    const { actor, settings, workspace, machine, lifetime } = kit;
    const timeoutMs = Math.min(asked, MAX_TIMEOUT_MS);
    const start = async (placement: Placement): Promise<Output> => {
      const signal = background ? AbortSignal.any([actor.signal, lifetime]) : actor.signal;
      const command = { ...placement, command: line, timeoutMs, signal };
      await call.begin('started');
      if (!background) return describe(await machine.shell.run(command), timeoutMs);
      const { running, output } = await machine.shell.start(command);
      return { text: `${running ? 'Running in the background.' : 'It has already ended.'}\n${output}` };
    };

    if (inCheckout) {
      const why = 'It runs in your checkout itself, with no sandbox, once the agent’s work so far has landed.';
      await permit(kit, 'run_in_checkout', call.key, { subject: line, why });
      return workspace.inCheckout((cwd) => start({ cwd }));
    }
    const isConfined = !unsandboxed && !(await sandboxProblem(machine, settings));
    if (isConfined) await permitHosts(kit, hosts, line, call.key);
    const [result, notices] = await workspace.withCommand(
      { purpose: 'agent', isConfined, hosts, outlasts: background },
      start,
    );
    return notices.length > 0
      ? { ...result, text: [result.text.trimEnd(), ...notices].join('\n\n').trimStart() }
      : result;
  },
});
