import { NoToken } from '@cadre/forges';
import { type Branch, CadreError } from '@cadre/protocol';
import { headline } from '../base/text.ts';
import { connect } from '../forge/connect.ts';
import { standingOf } from '../forge/standing.ts';
import { locate, locateAndFollow, locateIfGiven, repositoryAt } from '../host/locate.ts';
import { lookAtAll, type Round } from '../host/pull-requests.ts';
import type { Services } from '../host/services.ts';
import { branchOf, takeBranch } from '../requests/branches.ts';
import { addConversation } from '../requests/conversations.ts';
import { markUsed } from '../requests/projects.ts';
import { requireColleague } from '../requests/roster.ts';

/** Pull requests that Cadre takes up and watches. */
export class PullRequests {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async takeUp({ cwd, number, agentId }: { cwd: string; number: number; agentId?: string }): Promise<Branch> {
    const { store, forges } = this.#services;
    const location = await locateAndFollow(this.#services, cwd);
    const agent = requireColleague(this.#services.checkedSettingsAt(location), agentId);
    const repository = repositoryAt(this.#services, location);
    const { remote, forge } = await connect(forges, repository);
    const pull = await forge.pull(number);
    const { branch: name, isFork } = pull.head;
    if (pull.state !== 'open') throw new CadreError('conflict', `Pull request #${number} has been ${pull.state}.`);
    const head = isFork ? undefined : await remote.fetch(name);
    if (!head)
      throw new CadreError(
        'conflict',
        `The branch of pull request #${number} is not on ${remote.name}, so Cadre cannot push to it.`,
      );
    await remote.fetch(pull.base);
    await repository.branches.open(name, head);
    return store.write(async (tx) => {
      const known = await branchOf(tx, { ...location, branch: name });
      if (known?.pullRequest?.number === number)
        return tx.branches.update(known.id, { pullRequest: standingOf(pull, known.pullRequest) });
      const title = headline(`#${number} ${pull.title}`);
      const conversation = await addConversation(tx, location, {
        kind: 'chat',
        agentId: agent.id,
        branch: name,
        title,
      });
      await markUsed(tx, location.project);
      return takeBranch(tx, conversation, { base: pull.base, pullRequest: standingOf(pull, null) });
    });
  }

  /** Looks once. The requests that it gives are stored, and have yet to be seen through. */
  sync({ cwd }: { cwd?: string } = {}): Promise<Round> {
    this.#services.checkedSettingsAt();
    return lookAtAll(this.#services, () => true, locateIfGiven(this.#services, cwd)?.project);
  }

  /** Says that the project's forge answers, or throws why not. Undefined if it has none that Cadre knows. */
  async checkForge(cwd: string): Promise<string | undefined> {
    const repository = repositoryAt(this.#services, locate(this.#services, cwd));
    const connection =
      repository.checkout.gitDir &&
      (await connect(this.#services.forges, repository).catch((error) =>
        error instanceof NoToken ? Promise.reject(error) : undefined,
      ));
    return connection
      ? `The forge of ${connection.remote.name} answers; its default branch is ${await connection.forge.defaultBranch()}.`
      : undefined;
  }
}
