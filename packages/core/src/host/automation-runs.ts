import { type AutomationConfig, type AutomationRun, CadreError } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import type { Repository } from '@cadre/workspace';
import { headline } from '../base/text.ts';
import { connect } from '../forge/connect.ts';
import { nextOccasion, type Occasion } from '../forge/occasions.ts';
import { branchNameFor, takeBranch } from '../requests/branches.ts';
import { addConversation, addRequest } from '../requests/conversations.ts';
import { RECENT_REQUESTS } from '../requests/halts.ts';
import { post } from '../requests/mail.ts';
import { markUsed } from '../requests/projects.ts';
import { requireColleague } from '../requests/roster.ts';
import { locate, repositoryAt } from './locate.ts';
import type { Services } from './services.ts';

const UNATTENDED =
  'This is a standing order, and nobody is watching. Decide what you can. If nothing needs doing, change nothing and say so.';

const NOTHING_WAITS = {
  'failed-checks': 'CI has no new failure.',
  'pull-requests': 'No open pull request has new commits.',
};

/** Gives a run's record its request, or why it has none. */
export type Start = (tx: Records) => Promise<Partial<AutomationRun>>;

export function stamp(time: number): string {
  return new Date(time)
    .toISOString()
    .replace(/\D/g, '')
    .replace(/^(\d{8})(\d{6}).*/, '$1-$2');
}

export async function isRunning(records: Records, automation: string): Promise<boolean> {
  const runs = await records.automationRuns.latest({ automation }, RECENT_REQUESTS);
  return (await records.requests.count({ id: runs.flatMap(({ requestId }) => requestId ?? []), settled: false })) > 0;
}

/** Work that is meant for the forge starts from what the forge has, whatever the user has checked out. */
async function startingPoint(
  services: Services,
  repository: Repository,
  { base, pr }: AutomationConfig,
  occasion: Occasion,
): Promise<{ base?: string; commit?: string }> {
  if (!pr && !occasion.brief) return { base };
  const { remote, forge } = await connect(services.forges, repository);
  const name = occasion.base ?? base ?? (await forge.defaultBranch());
  return { base: name, commit: await remote.fetch(name) };
}

/** Does all that a run needs outside the database. */
export async function prepare(
  services: Services,
  name: string,
  config: AutomationConfig,
  occasion: Occasion,
): Promise<Start> {
  const location = locate(services, config.project);
  const agent = requireColleague(services.checkedSettingsAt(location), config.agent);
  const repository = repositoryAt(services, location);
  const start = await startingPoint(services, repository, config, occasion);
  const brief = await occasion.brief?.(start.commit);
  // The same name again after a crash, so that none is left over.
  const branch = `${branchNameFor(name)}-${occasion.label}`;
  const opened = await repository.branches.open(branch, start.commit ?? start.base);
  const base = start.commit && start.base ? start.base : opened;
  const title = headline(brief?.title ?? `${name}: ${config.message}`);
  return async (tx) => {
    const conversation = await addConversation(tx, location, { kind: 'chat', agentId: agent.id, branch, title });
    const { id: requestId } = await addRequest(tx, conversation, title);
    const address = { conversationId: conversation.id, requestId };
    await takeBranch(tx, conversation, { base, issue: occasion.issue ?? null });
    await tx.conversations.update(conversation.id, { requestId });
    await markUsed(tx, location.project);
    if (config.pr) await tx.requests.update(requestId, { publishes: 'pull-request' });
    const context = { automation: UNATTENDED };
    if (brief) await post(tx, address, { source: 'forge', text: brief.text, ...(!config.message && { context }) });
    if (config.message) await post(tx, address, { source: 'user', text: config.message, context });
    return { ...address, base };
  };
}

/** Each occasion has one record, and a run never overlaps the last. Undefined if it is not due after all. */
export async function record(
  tx: Records,
  automation: string,
  occasion: string,
  start: Start,
): Promise<AutomationRun | undefined> {
  if ((await isRunning(tx, automation)) || (await tx.automationRuns.count({ automation, occasion }))) return undefined;
  const nothing = { conversationId: null, requestId: null, problem: null, base: null };
  return tx.automationRuns.add({
    id: newId(),
    automation,
    occasion,
    startedAt: Date.now(),
    ...nothing,
    ...(await start(tx)),
  });
}

export async function begin(
  services: Services,
  name: string,
  config: AutomationConfig,
  occasion: Occasion,
): Promise<AutomationRun | undefined> {
  const start = await prepare(services, name, config, occasion);
  return services.store.write((tx) => record(tx, name, occasion.key, start));
}

export async function waitingOnForge(
  services: Services,
  name: string,
  config: AutomationConfig,
): Promise<Occasion | undefined> {
  const location = locate(services, config.project);
  const repository = repositoryAt(services, location);
  const connection = await connect(services.forges, repository);
  return nextOccasion({
    ...connection,
    name,
    config,
    repository,
    checkout: location.checkout,
    records: services.store.read,
  });
}

/** Runs it now, paused or not. Its request is stored, and has yet to be seen through. */
export async function startAutomation(services: Services, name: string): Promise<AutomationRun> {
  const config = services.settingsFiles.automations().runnable(name);
  const { label, about } = config;
  const busy = new CadreError('conflict', `The last run of ${name} has not ended. Answer it or stop it first.`);
  if (await isRunning(services.store.read, name)) throw busy;
  const occasion =
    label || about
      ? await waitingOnForge(services, name, config)
      : { key: `manual ${newId()}`, label: stamp(Date.now()) };
  if (!occasion)
    throw new CadreError('conflict', about ? NOTHING_WAITS[about] : `No issue labelled ${label} is waiting.`);
  return (await begin(services, name, config, occasion)) ?? Promise.reject(busy);
}
