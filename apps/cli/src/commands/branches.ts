import type { BranchAction, BranchSummary, PullRequestText } from '@cadre/protocol';
import type { Context } from '../installation.ts';
import { describeBranch, describePullRequest, describeState, findBranch } from '../terminal/branches.ts';
import { unlessCalledOff } from '../terminal/call-off.ts';
import { sendComments } from '../terminal/comments.ts';
import { follow } from '../terminal/follow.ts';
import { print, printJson, printTable, tell } from '../terminal/output.ts';

type Action = 'list' | 'show' | 'pr' | 'update' | 'apply' | 'comment' | 'forget';

const UNDER_WAY = { pr: 'Pushing', update: 'Updating', apply: 'Checking and applying' };

interface Options extends PullRequestText {
  cwd: string;
  message?: string[];
  yes?: boolean;
  json?: boolean;
}

function list(all: BranchSummary[]): void {
  if (all.length === 0) tell('Cadre works on no branch of this project. Start one with `cadre run --branch NAME`.');
  printTable(
    all.map((branch) => {
      const { name, pullRequest, title } = branch;
      return [name, describeState(branch), pullRequest ? describePullRequest(pullRequest) : 'no pull request', title];
    }),
  );
}

export async function branches(
  { cadre }: Context,
  action: Action,
  name: string | undefined,
  { cwd, title, body, draft, message = [], yes, json }: Options,
): Promise<void> {
  if (action === 'list') {
    const all = await cadre.branches.list({ cwd });
    return json ? printJson({ branches: all }) : list(all);
  }
  const branch = await findBranch(cadre, cwd, name);
  if (action === 'show') {
    const shown = await cadre.branches.show(branch.id);
    return json ? printJson(shown) : print(`${describeBranch(shown)}\n\n${shown.diff}`);
  }
  if (action === 'forget') {
    await cadre.branches.forget(branch.id);
    return json ? printJson({ forgotten: branch.name }) : print('Forgotten. The git branch and its pull request stay.');
  }
  if (action === 'comment')
    return follow(cadre, [{ requestId: await sendComments(cadre, branch, message, yes) }], json);

  const order: BranchAction = action === 'pr' ? { action: 'pull-request', title, body, draft } : { action };
  if (!json) tell(`${UNDER_WAY[action]} ${branch.name}…`, 'dim');
  const { requestId, outcome } = await unlessCalledOff(cadre, (signal) => cadre.branches.act(branch.id, order, signal));
  if (yes) await cadre.approvals.acceptAll(requestId);
  if (!json) print(outcome);
  await follow(cadre, [{ requestId }], json, json ? { text: outcome } : {});
}
