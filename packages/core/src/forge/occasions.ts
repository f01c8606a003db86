import { type AutomationConfig, CadreError } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Repository } from '@cadre/workspace';
import { branchOf } from '../requests/branches.ts';
import type { Connection } from './connect.ts';
import { describeIssue, describePull, describeRedBranch } from './news.ts';

/** What an automation is to run for. */
export interface Occasion {
  /** No second run has the same. */
  key: string;
  /** Goes into its branch's name. */
  label: string;
  /** The forge's branch that it starts from, where that is not the automation's own base. */
  base?: string;
  issue?: number;
  /** What the forge says of it, given the commit that the run starts from. */
  brief?(commit: string | undefined): Promise<{ title: string; text: string }>;
}

export interface Lookout extends Connection {
  name: string;
  config: AutomationConfig;
  checkout: string;
  repository: Repository;
  records: Records;
}

/** The issue that an occasion's key names. */
export function issueOf(key: string): number | null {
  return Number(/^issue (\d+) /.exec(key)?.[1]) || null;
}

async function* labelledIssues({ forge, records, checkout }: Lookout, label: string): AsyncGenerator<Occasion> {
  for (const issue of await forge.labelled(label)) {
    if (await records.branches.count({ checkout, issue })) continue;
    const brief: Occasion['brief'] = async () => {
      const found = await forge.issue(issue);
      // The label must hold for the very text that was read.
      if (!found.isByWriter && !(await forge.labelled(label)).includes(issue))
        throw new CadreError('conflict', `Issue #${issue} has just been changed. Give it the label ${label} again.`);
      return { title: `#${issue} ${found.title}`, text: describeIssue(issue, found) };
    };
    yield { key: `issue ${issue} of ${checkout}`, label: `${issue}`, issue, brief };
  }
}

/** While its last repair waits to be merged, every further commit is red for the same reason. */
async function* failedChecks({ name, config, forge, records }: Lookout): AsyncGenerator<Occasion> {
  const { conversationId } = (await records.automationRuns.last({ automation: name, problem: null })) ?? {};
  const repair = conversationId ? await branchOf(records, await records.conversations.get(conversationId)) : undefined;
  if (repair?.pullRequest?.state === 'open') return;
  const base = config.base ?? (await forge.defaultBranch());
  const commit = await forge.headOf(base);
  const failures = commit ? (await forge.checks(commit)).filter(({ state }) => state === 'failed') : [];
  if (!commit || failures.length === 0) return;
  const brief: Occasion['brief'] = async () => ({
    title: `CI fails on ${base}`,
    text: await describeRedBranch(forge, base, failures),
  });
  yield { key: `checks of ${commit}`, label: commit.slice(0, 7), base, brief };
}

/** A fork's is a stranger's code, and those that Cadre looks after have their own reviewers. */
async function* pullRequests({ forge, remote, repository, records, checkout }: Lookout): AsyncGenerator<Occasion> {
  for (const pull of await forge.openPulls()) {
    const { number, title, isDraft, head, base } = pull;
    if (isDraft || head.isFork || (await branchOf(records, { checkout, branch: head.branch }))) continue;
    const brief: Occasion['brief'] = async (commit) => {
      const target = await remote.fetch(base);
      const diff = commit && target ? await repository.diff(await repository.branches.workSince(commit, [target])) : '';
      return { title: `#${number} ${title}`, text: describePull(pull, diff) };
    };
    yield {
      key: `pull ${number} at ${head.commit}`,
      label: `${number}-${head.commit.slice(0, 7)}`,
      base: head.branch,
      brief,
    };
  }
}

/** The oldest thing on the forge that the automation is for, and has not run for. */
export async function nextOccasion(lookout: Lookout): Promise<Occasion | undefined> {
  const { name, config, records } = lookout;
  const onSchedule = config.about === 'failed-checks' ? failedChecks : pullRequests;
  for await (const occasion of config.label ? labelledIssues(lookout, config.label) : onSchedule(lookout))
    if (!(await records.automationRuns.count({ automation: name, occasion: occasion.key }))) return occasion;
  return undefined;
}
