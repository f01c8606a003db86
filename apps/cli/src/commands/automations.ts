import type { Cadre } from '@cadre/core';
import { CadreError } from '@cadre/protocol';
import type { Context } from '../installation.ts';
import { describeNext, describeRun, tellOfProblems } from '../terminal/automations.ts';
import { follow } from '../terminal/follow.ts';
import { printJson, printTable, tell } from '../terminal/output.ts';

async function list(cadre: Cadre, json: boolean | undefined): Promise<void> {
  const all = await cadre.automations.list();
  if (json) return printJson({ automations: all });
  printTable(
    all.map((each) => [
      each.name,
      each.when,
      describeNext(each),
      each.lastRun ? describeRun(each.lastRun) : 'never run',
    ]),
  );
  tellOfProblems(all);
  if (all.length > 0) tell('They start by themselves only while `cadre serve` runs.', 'dim');
  else tell('There are no automations. Add one in the web app; `cadre automations --help` shows the config.');
}

export async function automations(
  { cadre }: Context,
  action: 'list' | 'run',
  name: string | undefined,
  { yes, json }: { yes?: boolean; json?: boolean },
): Promise<void> {
  if (action === 'list') return list(cadre, json);
  if (!name) throw new CadreError('invalid-input', 'Say which: cadre automations run NAME');
  const { requestId } = await cadre.automations.run(name);
  if (!requestId) return;
  if (yes) await cadre.approvals.acceptAll(requestId);
  await follow(cadre, [{ requestId }], json);
}
