import { existsSync } from 'node:fs';
import type { Forge } from '@cadre/forges';
import { type Branch, codeOf, messageOf } from '@cadre/protocol';
import { repeat } from '../base/repeat.ts';
import { type Connection, connect } from '../forge/connect.ts';
import { look } from '../forge/look.ts';
import { repositoryAt } from './locate.ts';
import type { Services } from './services.ts';

const USUAL_POLL_SECONDS = 60;

export interface Round {
  requestIds: string[];
  /** The pull requests whose news waits for a busy conversation. */
  waiting: number[];
  problems: string[];
}

/** Looks at the open pull requests that are due. One that cannot be seen keeps its last known state, and says why. */
export async function lookAtAll(
  services: Services,
  isDue: (branch: Branch, forge: Forge) => boolean,
  project?: string,
): Promise<Round> {
  const { store, forges, shell } = services;
  const round: Round = { requestIds: [], waiting: [], problems: [] };
  const connections = new Map<string, Promise<Connection>>();
  for (const { id } of await store.read.branches.all({ project })) {
    const branch = await store.read.branches.find(id);
    if (branch?.pullRequest?.state !== 'open' || !existsSync(branch.checkout)) continue;
    const { number } = branch.pullRequest;
    try {
      const repository = repositoryAt(services, branch);
      const connecting = connections.get(branch.checkout) ?? connect(forges, repository);
      connections.set(branch.checkout, connecting);
      const connection = await connecting;
      const news =
        isDue(branch, connection.forge) && (await look({ ...connection, store, repository }, branch, number));
      if (!news) continue;
      if (news.requestId) round.requestIds.push(news.requestId);
      else round.waiting.push(number);
    } catch (error) {
      if (codeOf(error) === 'internal') services.logError('looking at a pull request', error);
      const problem = shell.secrets.mask(messageOf(error));
      round.problems.push(`#${number} (${branch.name}): ${problem}`);
      if (problem !== branch.problem) await store.write((tx) => tx.branches.updateAll({ id }, { problem }));
    }
  }
  return round;
}

/** For a process that stays up. Gives the function that ends it. */
export function watchPullRequests(services: Services): () => void {
  const stop = new AbortController();
  const lookedAt = new Map<string, number>();
  const isDue = ({ id }: Branch, { pollSeconds }: Forge): boolean => {
    if (performance.now() < (lookedAt.get(id) ?? Number.NEGATIVE_INFINITY) + pollSeconds * 1000) return false;
    lookedAt.set(id, performance.now());
    return true;
  };
  const patient = { ...services, store: services.store.patient() };
  const round = (): Promise<unknown> =>
    lookAtAll(patient, isDue).catch((error) => services.logError('watching pull requests', error));
  void repeat(stop.signal, () => pollInterval(services), round);
  return () => stop.abort();
}

/** That of the forge which is looked at most often. */
export function pollInterval({ homeSettings }: Services): number {
  try {
    return (
      1000 *
      Math.min(USUAL_POLL_SECONDS, ...Object.values(homeSettings().config.forges).map(({ pollSeconds }) => pollSeconds))
    );
  } catch {
    // The config has had a mistake since the start, and says so elsewhere.
    return 1000 * USUAL_POLL_SECONDS;
  }
}
