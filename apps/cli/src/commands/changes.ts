import { headline } from '@cadre/core';
import { CadreError, type Change, type ChangeAction } from '@cadre/protocol';
import type { Context } from '../installation.ts';
import { follow } from '../terminal/follow.ts';
import { print, printJson, printTable, tell } from '../terminal/output.ts';

const MAX_LISTED = 1000;

type Action = ChangeAction['action'] | 'show';

interface Options {
  cwd: string;
  comment?: string;
  name?: string;
  skipGate?: boolean;
  yes?: boolean;
  json?: boolean;
}

function candidates(all: Change[], action: Action, id: string | undefined): Change[] {
  if (id) return all.filter((change) => change.id.endsWith(id) || change.ref === id);
  const latestFirst = all.toSorted((a, b) => b.updatedAt - a.updatedAt);
  if (action === 'show') return latestFirst.slice(0, 1);
  if (action === 'undo') return latestFirst.filter(({ status }) => status === 'landed').slice(0, 1);
  return all.filter(({ status }) => status === 'held' || status === 'review');
}

function pick(all: Change[], action: Action, id: string | undefined): string {
  const [only, ...others] = candidates(all, action, id);
  if (only && others.length > 0) {
    throw new CadreError('invalid-input', `Say which: ${[only, ...others].map((change) => change.id).join(', ')}.`);
  }
  // A whole id is also found from outside its project.
  const chosen = only?.id ?? id;
  if (!chosen) throw new CadreError('invalid-input', `This project has no work to ${action}.`);
  return chosen;
}

function list(all: Change[]): void {
  if (all.length === 0) tell('No work has landed or been held in this project.');
  printTable(
    all.map((change) => [change.id, change.status, change.agent, change.title, headline(change.files.join(', '))]),
  );
}

function show(change: Change, diff: string): void {
  const { id, title, agent, ref, reason, gate, notes } = change;
  print(
    [`${title}\n${id}, by ${agent}: ${change.status}${ref ? ` at ${ref}` : ''}`, reason, ...notes]
      .filter(Boolean)
      .join('\n'),
  );
  for (const check of gate?.checks ?? [])
    print(
      `${check.name}: ${check.status}${check.status === 'passed' ? '' : `\n${[check.output.trimEnd(), check.hint].filter(Boolean).join('\n')}`}`,
    );
  print(`\n${diff}`);
}

export async function changes(
  { cadre }: Context,
  action: Action | 'list',
  id: string | undefined,
  options: Options,
): Promise<void> {
  const { cwd, comment, name, skipGate, yes, json } = options;
  const all = (await cadre.changes.list({ cwd, limit: MAX_LISTED })).filter(({ status }) => status !== 'merged');
  if (action === 'list') return json ? printJson({ changes: all }) : list(all);
  if (action === 'show') {
    const shown = await cadre.changes.show(pick(all, action, id));
    return json ? printJson(shown) : show(shown.change, shown.diff);
  }

  const calledOff = new AbortController();
  const callOff = (): void => calledOff.abort();
  process.once('SIGINT', callOff);
  const done = await cadre.changes
    .act(pick(all, action, id), { action, comment, name, skipGate }, calledOff.signal)
    .catch(async (error) => {
      await cadre.requests.quiet();
      throw error;
    });
  process.off('SIGINT', callOff);
  const { requestId } = done.change;
  if (yes) await cadre.approvals.acceptAll(requestId);
  if (action === 'retry') return follow(cadre, [{ requestId }], json);
  // With no id, the user has yet to learn which work this was.
  if (!json && !id) tell(`${done.change.title} (${done.change.id}): ${headline(done.change.files.join(', '))}`);
  if (json) printJson(done);
  else print(done.outcome);
  // Landing can set its writer's request going again, and can call for an install.
  await cadre.requests.quiet();
  const asked = await cadre.approvals.waiting(requestId);
  if (!json && asked.some(({ question }) => question.kind === 'install')) await follow(cadre, [{ requestId }], json);
}
