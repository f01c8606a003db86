import type { OnWorkersOptions } from './on-workers.ts';
import type { Venue } from './venue.ts';
import type { Workshop, WorkshopOptions } from './workshop.ts';

export async function onWorkers(options: OnWorkersOptions): Promise<Venue> {
  return new (await import('./on-workers.ts')).OnWorkers(options);
}

export async function openWorkshop(options: WorkshopOptions): Promise<Workshop> {
  const workshop = new (await import('./workshop.ts')).Workshop(options);
  await workshop.recover();
  return workshop;
}
