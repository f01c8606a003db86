import type { Context } from '../installation.ts';
import { follow } from '../terminal/follow.ts';
import { print, printJson, tell } from '../terminal/output.ts';

export async function takeUp(
  { cadre }: Context,
  number: number,
  { cwd, agent, json }: { cwd: string; agent?: string; json?: boolean },
): Promise<void> {
  const branch = await cadre.pullRequests.takeUp({ cwd, number, agentId: agent });
  if (json) return printJson(branch);
  print(`Took up #${number} on ${branch.name}: ${branch.pullRequest?.url}`);
  tell(
    `Write to it with \`cadre attach ${branch.conversationId}\`. \`cadre serve\` or \`cadre pr sync\` keeps it green.`,
  );
}

export async function sync(
  { cadre }: Context,
  { cwd, yes, json }: { cwd: string; yes?: boolean; json?: boolean },
): Promise<void> {
  const { requestIds, waiting, problems } = await cadre.pullRequests.sync({ cwd });
  for (const number of waiting)
    tell(`#${number} has news, but its conversation is at work or waits for you. Sync again after that.`, 'yellow');
  if (yes) for (const requestId of requestIds) await cadre.approvals.acceptAll(requestId);
  await follow(
    cadre,
    requestIds.map((requestId) => ({ requestId })),
    json,
    { text: requestIds.length + waiting.length + problems.length === 0 ? 'No pull request has news.' : '', problems },
  );
}
