import { type AutomationConfig, type AutomationRun, codeOf, messageOf } from '@cadre/protocol';
import { nextSlot } from '@cadre/settings';
import type { Records } from '@cadre/store';
import { repeat } from '../base/repeat.ts';
import { begin, isRunning, prepare, record, type Start, stamp, waitingOnForge } from './automation-runs.ts';
import { pollInterval } from './pull-requests.ts';
import type { Services } from './services.ts';

const TICK_MS = 1000;

function termsOf({ schedule, timezone, enabled }: AutomationConfig): string {
  return JSON.stringify([schedule, timezone, enabled]);
}

/** In the past if a slot has been missed, or waits for the last run. */
export async function nextRunOf(
  records: Records,
  automation: string,
  config: AutomationConfig,
): Promise<number | undefined> {
  const known = await records.schedules.last({ automation, terms: termsOf(config) });
  return config.enabled ? nextSlot(config, known?.since ?? Date.now()) : undefined;
}

/**
 * A slot is used up together with its run, or with the record of why that could not start.
 * One that is about something on the forge stays due until nothing more is waiting there.
 */
async function runSlot(
  services: Services,
  automation: string,
  slot: number,
  now: number,
): Promise<AutomationRun | undefined> {
  const { store, settingsFiles, shell } = services;
  const own = { key: `slot ${new Date(slot).toISOString()}`, label: stamp(slot) };
  const useUp = (start?: Start): Promise<AutomationRun | undefined> =>
    store.write(async (tx) => {
      if (await isRunning(tx, automation)) return undefined;
      await tx.schedules.updateAll({ automation }, { since: now });
      return start && record(tx, automation, own.key, start);
    });
  try {
    const config = settingsFiles.automations().runnable(automation);
    if (!config.enabled) return undefined;
    if (!config.about) return await useUp(await prepare(services, automation, config, own));
    const occasion = await waitingOnForge(services, automation, config);
    return await (occasion ? begin(services, automation, config, occasion) : useUp());
  } catch (error) {
    if (codeOf(error) === 'internal') services.logError('starting an automation', error);
    return useUp(async () => ({ problem: shell.secrets.mask(messageOf(error)) }));
  }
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
    const slot = nextSlot(config, schedule.since);
    if (!slot || slot > now || (await isRunning(store.read, name))) continue;
    const run = await runSlot(services, name, slot, now);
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
        const occasion = await waitingOnForge(services, name, config);
        if (occasion) await begin(services, name, config, occasion);
        this.problems.delete(name);
      } catch (error) {
        const problem = services.shell.secrets.mask(messageOf(error));
        if (problem !== this.problems.get(name)) services.warn(`${name} cannot take up issues. ${problem}`);
        this.problems.set(name, problem);
      }
    }
  }
}
