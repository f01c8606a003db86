import type { Command, CommandResult } from '@cadre/workspace';
import * as z from 'zod';
import { sandboxFor, sandboxProblem } from '../safety/sandbox.ts';
import { defineTool, type Result, text } from './tool.ts';

const USUAL_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 3_600_000;

const INTERRUPTED = `Interrupted: Cadre was restarted while this command ran, and has not run it again. \
It may have had none, some or all of its effect, so check before you repeat it.`;

function describe({ exitCode, output, timedOut, denial }: CommandResult, timeoutMs: number): Result {
  const ending = timedOut
    ? `Timed out after ${timeoutMs} ms. Raise timeoutMs, or use background.`
    : `Exit code ${exitCode ?? 'none: killed'}.`;
  if (exitCode === 0 && !timedOut) return denial ? `${output.trimEnd()}\n${denial}` : output;
  return { text: [output.trimEnd(), ending, denial].filter(Boolean).join('\n'), isError: true };
}

export const runCommand = defineTool({
  name: 'run_command',
  description: `Run a shell line in the workspace, with no input and a 2 minute default timeout. \
It may be sandboxed: no network, no writes elsewhere or to .git. \`unsandboxed\` lifts that, by asking the user. \
\`background\` keeps it running until the request ends; only an unsandboxed server can be reached by other commands.`,
  args: () => ({
    command: text(),
    timeoutMs: z.int().positive().optional(),
    background: z.boolean().optional(),
    unsandboxed: z.boolean().optional(),
  }),
  writes: true,

  async assess({ command, unsandboxed }, { run }) {
    const problem = unsandboxed
      ? 'The agent asks to run it outside the sandbox.'
      : await sandboxProblem(run.services, run.settings);
    return { subject: command, why: problem };
  },

  async run({ command: line, timeoutMs = USUAL_TIMEOUT_MS, background, unsandboxed }, call) {
    if (call.mark) return { text: INTERRUPTED, isError: true };
    const { services, settings, workbench, site, requestId, signal } = call.run;
    const sandbox = unsandboxed ? undefined : await sandboxFor(services, settings);
    return workbench.change({ outlasts: background }, async () => {
      const workspace = await workbench.readyForCommands();
      const command: Command = {
        command: line,
        cwd: await workbench.folder(),
        timeoutMs: Math.min(timeoutMs, MAX_TIMEOUT_MS),
        signal: background ? AbortSignal.any([signal, site.lifetimeOf(requestId)]) : signal,
        confinement: sandbox && { ...sandbox, workspace, purpose: 'agent' },
      };
      await call.begin('started');
      if (!background) return describe(await services.shell.run(command), command.timeoutMs);
      const { running, output } = await services.shell.start(command);
      return `${running ? 'Running in the background.' : 'It has already ended.'}\n${output}`;
    });
  },
});
