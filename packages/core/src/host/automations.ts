import { type AutomationConfig, type AutomationRun, CadreError, codeOf, messageOf } from '@cadre/protocol';
import { nextSlot } from '@cadre/settings';
import { newId, type Records } from '@cadre/store';
import type { Repository } from '@cadre/workspace';
import { repeat } from '../base/repeat.ts';
import { headline, listed } from '../base/text.ts';
import { connect } from '../forge/connect.ts';
import { describeIssue } from '../forge/news.ts';
import { branchNameFor, takeBranch } from '../requests/branches.ts';
import { addConversation, addRequest } from '../requests/conversations.ts';
import { RECENT_REQUESTS } from '../requests/halts.ts';
import { post } from '../requests/mail.ts';
import { requireColleague } from '../requests/roster.ts';
import { updateProject } from '../requests/trust.ts';
import { locate } from './locate.ts';
import { pollInterval, repositoryAt } from './pull-requests.ts';
import type { Services } from './services.ts';

const UNATTENDED =
  'This is a standing order, and nobody is watching. Decide what you can. If nothing needs doing, change nothing and say so.';
const TICK_MS = 1000;

/** What an automation is to run for. */
interface Occasion {
  key: string;
  /** Goes into its branch's name. */
  label: string;
  issue?: number;
  /** For a slot: the schedule has had all up to this time. */
  since?: number;
}

function stamp(time: number): string {
  return new Date(time)
    .toISOString()
    .replace(/\D/g, '')
    .replace(/^(\d{8})(\d{6}).*/, '$1-$2');
}

function configOf(services: Services, name: string): AutomationConfig {
  const { automations } = services.checkedSettingsAt().config;
  if (Object.hasOwn(automations, name)) return automations[name] as AutomationConfig;
  throw new CadreError(
    'not-found',
    `There is no automation ${JSON.stringify(name)}. They are: ${listed(Object.keys(automations)) || 'none'}.`,
  );
}

async function isRunning(records: Records, automation: string): Promise<boolean> {
  const runs = await records.automationRuns.latest({ automation }, RECENT_REQUESTS);
  return (await records.requests.count({ id: runs.flatMap(({ requestId }) => requestId ?? []), settled: false })) > 0;
}

/** Work that is meant for the forge starts from what the forge has, whatever the user has checked out. */
async function startingPoint(
  services: Services,
  repository: Repository,
  { base, pr, label }: AutomationConfig,
): Promise<{ base?: string; commit?: string }> {
  if (!pr && !label) return { base };
  const { remote, forge } = await connect(services.forges, repository);
  const name = base ?? (await forge.defaultBranch());
  return { base: name, commit: await remote.fetch(name) };
}

async function prepare(
  services: Services,
  name: string,
  config: AutomationConfig,
  { label, issue }: Occasion,
): Promise<(tx: Records) => Promise<Partial<AutomationRun>>> {
  const location = locate(services, config.project);
  const agent = requireColleague(services.checkedSettingsAt(location), config.agent);
  const repository = repositoryAt(services, location);
  const found = issue === undefined ? undefined : await (await connect(services.forges, repository)).forge.issue(issue);
  const start = await startingPoint(services, repository, config);
  // The same name again after a crash, so that none is left over.
  const branch = `${branchNameFor(name)}-${label}`;
  const opened = await repository.branches.open(branch, start.commit ?? start.base);
  const base = start.commit && start.base ? start.base : opened;
  const title = headline(found ? `#${issue} ${found.title}` : `${name}: ${config.message}`);
  return async (tx) => {
    const conversation = await addConversation(tx, location, { kind: 'chat', agentId: agent.id, branch, title });
    const { id: requestId } = await addRequest(tx, conversation, title);
    const address = { conversationId: conversation.id, requestId };
    await takeBranch(tx, conversation, { base, issue: issue ?? null });
    await tx.conversations.update(conversation.id, { requestId });
    await updateProject(tx, location.project, () => ({ usedAt: Date.now() }));
    if (config.pr) await tx.requests.update(requestId, { publishes: 'pull-request' });
    if (found && issue) await post(tx, address, { source: 'forge', text: describeIssue(issue, found) });
    if (config.message)
      await post(tx, address, { source: 'user', text: config.message, context: { automation: UNATTENDED } });
    return { ...address, base };
  };
}

/** Each occasion has one record, written with its request or with why it could not start. Undefined if it is not due after all. */
async function begin(
  services: Services,
  name: string,
  config: AutomationConfig,
  occasion: Occasion,
): Promise<AutomationRun | undefined> {
  const { key, since, issue } = occasion;
  const start = await prepare(services, name, config, occasion).catch((error: unknown) => {
    // An issue waits for the next look, and the user sees why their own command failed.
    if (issue !== undefined || since === undefined) throw error;
    return async () => ({ problem: services.shell.secrets.mask(messageOf(error)) });
  });
  return services.store.write(async (tx) => {
    if (await isRunning(tx, name)) return undefined;
    if (since) await tx.schedules.updateAll({ automation: name }, { since });
    if (await tx.automationRuns.count({ automation: name, occasion: key })) return undefined;
    const nothing = { conversationId: null, requestId: null, problem: null, base: null };
    return tx.automationRuns.add({
      id: newId(),
      automation: name,
      occasion: key,
      startedAt: Date.now(),
      ...nothing,
      ...(await start(tx)),
    });
  });
}

/** The oldest labelled issue that nobody has taken up. */
async function nextIssue(
  services: Services,
  name: string,
  { project, label = '' }: AutomationConfig,
): Promise<Occasion | undefined> {
  const { read } = services.store;
  const location = locate(services, project);
  const { forge } = await connect(services.forges, repositoryAt(services, location));
  for (const issue of await forge.labelled(label)) {
    const key = `issue ${issue}`;
    const isTaken =
      (await read.automationRuns.count({ automation: name, occasion: key })) +
      (await read.branches.count({ checkout: location.checkout, issue }));
    if (!isTaken) return { key, label: `${issue}`, issue };
  }
  return undefined;
}

/** Runs it now, paused or not. Its request is stored, and has yet to be seen through. */
export async function startAutomation(services: Services, name: string): Promise<AutomationRun> {
  const config = configOf(services, name);
  const isBusy = await isRunning(services.store.read, name);
  const occasion = config.label
    ? await nextIssue(services, name, config)
    : { key: `manual ${newId()}`, label: stamp(Date.now()) };
  if (!occasion) throw new CadreError('conflict', `No issue labelled ${config.label} is waiting.`);
  const run = !isBusy && (await begin(services, name, config, occasion));
  if (run) return run;
  throw new CadreError('conflict', `The last run of ${name} has not ended. Answer it or stop it first.`);
}

function termsOf({ schedule, timezone, enabled }: AutomationConfig): string {
  return JSON.stringify([schedule, timezone, enabled]);
}

/** In the past if a slot has been missed, or waits for the last run. */
export async function nextRunOf(services: Services, name: string, now = Date.now()): Promise<number | undefined> {
  const config = configOf(services, name);
  const known = await services.store.read.schedules.last({ automation: name, terms: termsOf(config) });
  return config.enabled && config.schedule ? nextSlot(config, known?.since ?? now) : undefined;
}

/** Starts the scheduled automations that are due. A schedule that is new, changed or no longer paused counts from now. */
export async function tick(services: Services, now: number): Promise<AutomationRun[]> {
  const { store } = services;
  const { automations } = services.homeSettings().config;
  const known = await store.read.schedules.all({});
  const outdated = known.filter(
    ({ automation, terms }) => !automations[automation] || termsOf(automations[automation]) !== terms,
  );
  if (outdated.length > 0)
    await store.write((tx) => tx.schedules.remove({ automation: outdated.map(({ automation }) => automation) }));
  const started: AutomationRun[] = [];
  for (const [name, config] of Object.entries(automations)) {
    if (!config.schedule || !config.enabled) continue;
    const schedule =
      (await store.read.schedules.find(name)) ??
      (await store.write(
        async (tx) =>
          (await tx.schedules.find(name)) ?? tx.schedules.add({ automation: name, terms: termsOf(config), since: now }),
      ));
    const slot = await nextSlot(config, schedule.since);
    if (!slot || slot > now || (await isRunning(store.read, name))) continue;
    const run = await begin(services, name, config, {
      key: `slot ${new Date(slot).toISOString()}`,
      label: stamp(slot),
      since: now,
    });
    if (run) started.push(run);
  }
  return started;
}

/** For a process that stays up. */
export class AutomationRunner {
  /** Why the last look for labelled issues failed, by automation. */
  readonly problems = new Map<string, string>();
  readonly #services: Services;
  readonly #stop = new AbortController();

  constructor(services: Services) {
    this.#services = { ...services, store: services.store.patient() };
    void this.#repeat(
      'running automations',
      () => TICK_MS,
      () => tick(this.#services, Date.now()),
    );
    void this.#repeat(
      'looking for labelled issues',
      () => pollInterval(services),
      () => this.#takeIssues(),
    );
  }

  close(): void {
    this.#stop.abort();
  }

  async #repeat(what: string, interval: () => number, job: () => Promise<unknown>): Promise<void> {
    const report = (error: unknown): void =>
      codeOf(error) === 'invalid-config' ? this.#services.warn(messageOf(error)) : this.#services.logError(what, error);
    await repeat(this.#stop.signal, interval, () => job().catch(report));
  }

  async #takeIssues(): Promise<void> {
    const services = this.#services;
    for (const [name, config] of Object.entries(services.homeSettings().config.automations)) {
      if (!config.label || !config.enabled || (await isRunning(services.store.read, name))) continue;
      try {
        const occasion = await nextIssue(services, name, config);
        if (occasion) await begin(services, name, config, occasion);
        this.problems.delete(name);
      } catch (error) {
        this.problems.set(name, services.shell.secrets.mask(messageOf(error)));
      }
    }
  }
}
