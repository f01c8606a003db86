import { codeOf, messageOf } from '@cadre/protocol';
import {
  type Check,
  checkForge,
  checkGit,
  checkMcpServers,
  checkProject,
  checkProviders,
  checkWorkers,
  failed,
  tryGate,
} from '../doctor/checks.ts';
import { type Installation, withEngine } from '../installation.ts';
import { plain, printJson, type Style, styled } from '../terminal/output.ts';

const COLOURS: Record<Check['status'], Style> = { ok: 'green', warning: 'yellow', failed: 'red' };

interface Options {
  cwd: string;
  gate?: boolean;
  json?: boolean;
}

/** It opens the engine itself, since an engine that does not open is one of its findings. */
async function checkEngine(installation: Installation, { cwd, gate }: Options): Promise<Check[]> {
  const checks: Check[] = [];
  try {
    await withEngine(installation, async ({ cadre }) => {
      checks.push(...(await checkProject(cadre, cadre.projects.pathOf(cwd))));
      if (checks[0]?.status === 'ok') checks.push(...(await checkWorkers(cadre)));
      if (gate && checks.every(({ status }) => status !== 'failed')) checks.push(await tryGate(cadre, cwd));
      if (checks[0]?.status === 'ok')
        checks.push(...(await checkForge(cadre, cwd)), ...(await checkMcpServers(cadre, cwd)));
      checks.push(...(await checkProviders(cadre)));
    });
  } catch (error) {
    if (codeOf(error) === 'invalid-input') throw error;
    const isKnown = codeOf(error) === 'invalid-config' && checks.length > 0;
    const cure =
      'CADRE_HOME must be a folder that you can write to. After changing Node’s version, install Cadre again.';
    if (!isKnown) checks.push(failed('storage', messageOf(error), cure));
  }
  return checks;
}

function printCheck({ name, status, detail, cure }: Check): void {
  const text = plain([`${name}: ${detail}`, cure].filter(Boolean).join('\n')).replaceAll('\n', `\n${' '.repeat(9)}`);
  process.stdout.write(`${styled(COLOURS[status], status.padEnd(8), process.stdout)} ${text}\n`);
}

export async function doctor(installation: Installation, options: Options): Promise<void> {
  const { json } = options;
  const checks = [await checkGit(), ...(await checkEngine(installation, options))];
  const ok = checks.every(({ status }) => status !== 'failed');
  if (json) printJson({ ok, checks });
  else for (const check of checks) printCheck(check);
  process.exitCode = ok ? 0 : 1;
}
