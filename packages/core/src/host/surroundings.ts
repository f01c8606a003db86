import { type } from 'node:os';
import { basename } from 'node:path';
import { messageOf } from '@cadre/protocol';
import { quoted, REGISTRIES } from '@cadre/workspace';
import type { Context } from '../agent/parts.ts';
import { sandboxFor, sandboxProblem } from '../changes/sandbox.ts';
import { branchOf } from '../requests/branches.ts';
import { canDelegate, canWrite } from '../tools/offer.ts';
import type { Kit } from '../tools/tool.ts';

const OUTLINE_ROOM = 700;
const MOST_UNCOMMITTED = 20;

export const SURROUNDINGS = ['workspace', 'files', 'git'];

/** By the request's lifetime. Siblings start together, and git's answer can be slow. */
const statuses = new WeakMap<AbortSignal, { landings: number; status: Promise<string> }>();

async function describeCommands({ machine, settings }: Kit): Promise<string> {
  if (await sandboxProblem(machine, settings)) return 'Commands run in bash with no sandbox, so each asks the user.';
  const { allowHosts, allowWrite } = settings.config.security;
  return `Commands run in bash, in a sandbox: they write only your workspace and ${['$TMPDIR', ...allowWrite].join(', ')}, \
and reach only ${['your own background servers', ...allowHosts].join(', ')}.${
    allowHosts.includes(REGISTRIES)
      ? ''
      : ` What you add to a manifest is installed before your next command; other use of a registry needs hosts: ["${REGISTRIES}"].`
  }`;
}

/** Only a sandbox with layers shows a worktree at the project's path. Elsewhere that path would lead commands astray. */
async function describeFolder({ actor, machine, settings }: Kit, tools: string[]): Promise<string> {
  const { project } = actor.conversation;
  if (!tools.includes('run_command') || (await sandboxFor(machine, settings))?.canLayer)
    return `Your workspace is ${project}.`;
  return `Your workspace is a copy of the folder ${basename(project)}. Commands start in it; use relative paths.`;
}

function describeChecks({ settings }: Kit): string {
  const { verifyCommands, verifyCwd } = settings.config.agent;
  const lines = verifyCommands.map(({ command, args = [] }) => `\`${[command, ...args.map(quoted)].join(' ')}\``);
  if (lines.length === 0) return 'No checks are set: work lands untested.';
  return `Work lands only if it passes ${lines.join(' and ')}${verifyCwd && verifyCwd !== '.' ? ` in ${verifyCwd}` : ''}.`;
}

async function readStatus({ workspace, actor }: Kit): Promise<string> {
  try {
    const [branch = '', ...files] = (await workspace.checkoutFiles().gitStatus(actor.signal)).split('\n');
    const more = files.length > MOST_UNCOMMITTED ? ['and more'] : [];
    return [branch.replace('## ', 'Branch: '), ...files.slice(0, MOST_UNCOMMITTED), ...more].join('\n');
  } catch (error) {
    return /not a git repository/.test(messageOf(error)) ? 'It is no git repository.' : 'Its state is unknown.';
  }
}

async function gitStatus(kit: Kit): Promise<string> {
  const { store, requestId, conversation } = kit.actor;
  const branch = await branchOf(store.read, conversation);
  if (conversation.branch) {
    const pull =
      branch?.pullRequest && ` Its pull request, #${branch.pullRequest.number}, is ${branch.pullRequest.state}.`;
    return `Branch: ${conversation.branch}${branch ? `, from ${branch.base}` : ''}.${pull ?? ''}`;
  }
  const landings = await store.read.changes.count({ requestId, status: 'landed' });
  const known = statuses.get(kit.lifetime);
  if (conversation.parentId && known?.landings === landings) return known.status;
  const status = readStatus(kit);
  statuses.set(kit.lifetime, { landings, status });
  return status;
}

/** Where an agent with these tools is. The file tree is given once, and the rest whenever it has changed. */
export async function surroundingsOf(kit: Kit, tools: string[], told: Context): Promise<Context> {
  const [git, commands, files] = await Promise.all([
    gitStatus(kit),
    tools.includes('run_command') && describeCommands(kit),
    told.files ?? kit.workspace.targetFiles().then((target) => target.outline(OUTLINE_ROOM)),
  ]);
  const facts = [
    `${type() === 'Darwin' ? 'macOS' : type()}. ${await describeFolder(kit, tools)}`,
    commands,
    (canWrite(tools) || canDelegate(tools)) && describeChecks(kit),
  ];
  return { workspace: facts.filter(Boolean).join('\n'), files, git };
}
