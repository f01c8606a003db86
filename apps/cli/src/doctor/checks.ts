import { type Cadre, checkGitVersion, gateOutput, summariseGate } from '@cadre/core';
import { describeTrial, messageOf, type Project, type ProviderSummary, splitModel } from '@cadre/protocol';

export interface Check {
  name: string;
  /** `failed`: Cadre cannot work until it is mended. */
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  cure?: string;
}

const ok = (name: string, detail: string): Check => ({ name, status: 'ok', detail });
const warning = (name: string, detail: string, cure: string): Check => ({ name, status: 'warning', detail, cure });
export const failed = (name: string, detail: string, cure: string): Check => ({ name, status: 'failed', detail, cure });

export function checkGit(): Promise<Check> {
  return checkGitVersion().then(
    (version) => ok('git', version),
    (error) => failed('git', messageOf(error), 'Install a current git, and put it first on the PATH.'),
  );
}

async function checkSandbox(projects: Cadre['projects'], { sandboxProblem }: Project): Promise<Check> {
  if (!sandboxProblem) {
    const problem = await projects.trySandbox();
    return problem
      ? failed('sandbox', problem, 'Every check would fail in it.')
      : ok('sandbox', 'Commands are confined.');
  }
  const cure = 'With the sandbox working and security.sandbox at auto, commands are confined and need not ask.';
  return warning('sandbox', sandboxProblem, cure);
}

function checkTrust({ trust: { items, trusted } }: Project): Check {
  if (items.length === 0) return ok('trust', 'The project’s settings start no command.');
  const listed = [...new Set(items.map(({ file }) => file))].join(', ');
  return trusted
    ? ok('trust', `You trust what ${listed} would run.`)
    : warning('trust', `Requests wait until you trust what ${listed} would run.`, 'Review it with `cadre trust`.');
}

function checkGate({ gate }: Project): Check {
  if (gate.length > 0) return ok('gate', gate.map(({ name }) => name).join(', '));
  const cure = 'List your checks under agent.verifyCommands in .cadre/config.yaml.';
  return warning('gate', 'There is none, so work lands unchecked.', cure);
}

export async function tryGate({ projects }: Cadre, cwd: string): Promise<Check> {
  const name = 'gate in a worktree';
  try {
    const trial = await projects.tryGate(cwd);
    const { inWorktree } = trial;
    if (inWorktree.status === 'green') return ok(name, describeTrial(trial));
    return failed(name, `${summariseGate(inWorktree)}\n${gateOutput(inWorktree, 4000)}`, describeTrial(trial));
  } catch (error) {
    return failed(name, messageOf(error), 'Then run this again.');
  }
}

export async function checkProject({ projects, places }: Cadre, path: string): Promise<Check[]> {
  try {
    const project = await projects.describe(path);
    return [
      ok('config', `The settings in ${places.home} and ${path} are valid.`),
      ...project.warnings.map((text) =>
        warning('settings', text, 'Cadre works without it. Mend or remove that setting.'),
      ),
      ...projects
        .unapplied(path)
        .map((text) => warning('Claude Code', text, 'Cadre works without it, so it can stay for Claude Code.')),
      await checkSandbox(projects, project),
      checkTrust(project),
      checkGate(project),
    ];
  } catch (error) {
    return [
      failed('config', messageOf(error), 'Mend those lines. What depends on them is checked once they are valid.'),
    ];
  }
}

/** None for a project with no known forge. */
export function checkForge({ pullRequests }: Cadre, cwd: string): Promise<Check[]> {
  return pullRequests.checkForge(cwd).then(
    (detail) => (detail ? [ok('forge', detail)] : []),
    (error) => [warning('forge', messageOf(error), 'Branches work without it; issues and pull requests do not.')],
  );
}

/** None without a queue. */
export async function checkWorkers(cadre: Cadre): Promise<Check[]> {
  const { queue, problem, workers } = await cadre.listWorkers();
  if (problem) return [failed('workers', problem, 'Without the workers setting, commands and the gate run here.')];
  if (queue && workers.length === 0)
    return [
      warning('workers', `None is running on the queue at ${queue}, so work waits.`, 'Start one with `cadre worker`.'),
    ];
  const report = workers.some((worker) => !worker.problem) ? warning : failed;
  return workers.map(({ name, slots, problem }) =>
    problem
      ? report(`worker ${name}`, problem, 'Until then it gets no work.')
      : ok(`worker ${name}`, `It has ${slots} ${slots === 1 ? 'slot' : 'slots'}.`),
  );
}

/** Starts each that is trusted. */
export async function checkMcpServers({ mcp }: Cadre, cwd: string): Promise<Check[]> {
  return (await mcp.check(cwd)).map(({ name, file, state, problem, tools }) => {
    const check = `MCP server ${name}`;
    if (problem === null) return ok(check, `It has ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}.`);
    const cure =
      state === 'failed' ? `Agents work without it. Mend or remove it in ${file}.` : 'Until then it is not used.';
    return warning(check, problem, cure);
  });
}

async function checkProvider(cadre: Cadre, { id, enabled }: ProviderSummary, isDefault: boolean): Promise<Check> {
  const name = `provider ${id}`;
  if (!enabled) return ok(name, 'It is switched off.');
  const { ok: answered, message } = await cadre.providers.test(id);
  if (answered) return ok(name, message);
  const cure = `Mend providers.${id} in ${cadre.places.home}/config.yaml, or switch it off with enabled: false.`;
  return (isDefault ? failed : warning)(name, message, cure);
}

/** One small call to each. Only the provider of the default model is indispensable. */
export async function checkProviders(cadre: Cadre): Promise<Check[]> {
  const { providers, defaultModel } = await cadre.providers.list();
  const usual = splitModel(defaultModel ?? '').provider;
  const checks = await Promise.all(providers.map((provider) => checkProvider(cadre, provider, provider.id === usual)));
  const cure = 'Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or add a provider in the web app (`cadre serve`).';
  return [
    ...checks,
    defaultModel ? ok('model', `The default is ${defaultModel}.`) : failed('model', 'No model configured.', cure),
  ];
}
