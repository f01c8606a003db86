import { type Cadre, checkGitVersion } from '@cadre/core';
import { messageOf, type Project, type ProviderSummary, splitModel } from '@cadre/protocol';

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

function checkSandbox({ sandboxProblem }: Project): Check {
  if (!sandboxProblem) return ok('sandbox', 'Commands are confined.');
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

function checkGate({ gate, isRepository, path }: Project): Check {
  if (!isRepository) {
    const detail = `${path} is not in a git repository, so writers take turns and nothing can be undone.`;
    return warning('project', detail, 'Run `git init` there, or name another folder with --cwd.');
  }
  if (gate.length > 0) return ok('gate', gate.join(', '));
  const cure = 'List your checks under agent.verifyCommands in .cadre/config.yaml.';
  return warning('gate', 'There is none, so work lands unchecked.', cure);
}

export async function checkProject({ projects, places }: Cadre, path: string): Promise<Check[]> {
  try {
    const project = await projects.describe(path);
    return [
      ok('config', `The settings in ${places.home} and ${path} are valid.`),
      ...project.warnings.map((text) =>
        warning('settings', text, 'Cadre works without it. Mend or remove that setting.'),
      ),
      checkSandbox(project),
      checkTrust(project),
      checkGate(project),
    ];
  } catch (error) {
    return [
      failed('config', messageOf(error), 'Mend those lines. What depends on them is checked once they are valid.'),
    ];
  }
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
