import { Unavailable } from '@cadre/forges';
import { type Branch, CadreError } from '@cadre/protocol';
import type { Location } from '../base/location.ts';
import { headline } from '../base/text.ts';
import { connect, refuseDefaultBranch } from '../forge/connect.ts';
import { describeIssue } from '../forge/news.ts';
import { repositoryAt } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { branchNameFor, branchOf } from '../requests/branches.ts';

/** How a new conversation is put on a branch. */
export interface BranchOptions {
  branch?: string;
  base?: string;
  issue?: number;
  pr?: boolean;
}

export interface Targeting {
  name: string;
  fields: Pick<Branch, 'base'> & Partial<Branch>;
  /** An issue's. */
  goal?: { title: string; text: string };
}

/** A name that is used again has nothing of the branch that had it before. */
const NO_HISTORY = { pullRequest: null, problem: null, repairs: 0 };

/** Makes the branch if it is new, and fetches the issue. Undefined for a conversation in the checkout. */
export async function prepareBranch(
  services: Services,
  location: Location,
  { branch, base, issue, pr }: BranchOptions,
): Promise<Targeting | undefined> {
  if (branch === undefined && issue === undefined) {
    if (base) throw new CadreError('invalid-input', 'A base is for a branch. Name the branch too.');
    return undefined;
  }
  const { read } = services.store;
  const { checkout } = location;
  const repository = repositoryAt(services, location);
  const found = issue === undefined ? undefined : await (await connect(services.forges, repository)).forge.issue(issue);
  // An issue that is taken up again goes on where it was, and gets no second pull request.
  const earlier = found && (await read.branches.last({ checkout, issue }));
  const name =
    branch?.trim() ??
    (earlier && earlier.pullRequest?.state !== 'merged'
      ? earlier.name
      : await repository.branches.freeName(branchNameFor(`${issue} ${found?.title}`)));
  if (pr) {
    // What would stop its pull request is said before the work is paid for, unless it passes by itself.
    const { forge } = await connect(services.forges, repository);
    await refuseDefaultBranch(forge, name).catch((error) => error instanceof Unavailable || Promise.reject(error));
  }
  const isNew = !(await repository.branches.names()).includes(name);
  const meantFor = await repository.branches.open(name, base || undefined);
  const known = isNew ? undefined : await branchOf(read, { checkout, branch: name });
  return {
    name,
    fields: { base: known?.base ?? meantFor, issue: issue ?? known?.issue ?? null, ...(isNew && NO_HISTORY) },
    ...(found && issue && { goal: { title: headline(`#${issue} ${found.title}`), text: describeIssue(issue, found) } }),
  };
}
