import { homedir } from 'node:os';
import { relative } from 'node:path';
import type { Settings } from '@cadre/settings';
import type { Records } from '@cadre/store';
import { deniedToCommands, type Gate, type Setup } from '@cadre/workspace';
import type { Location } from '../base/location.ts';
import type { Actor } from '../requests/actor.ts';
import { isTrusted, notTrusted } from '../requests/trust.ts';
import { renewBranchConfig } from './branch-config.ts';
import { pendingInstalls } from './install.ts';
import { type Machine, sandboxFor } from './sandbox.ts';
import type { Targets } from './targets.ts';
import { venueFor } from './venue.ts';

export async function setupFor(
  machine: Machine,
  records: Records,
  { checkout, project }: Location,
  settings: Settings,
): Promise<Setup> {
  const folder = relative(checkout, project);
  const denied = deniedToCommands(settings.config.security.deny, folder, machine.shell.environment().HOME ?? homedir());
  const sandbox = await sandboxFor(machine, settings);
  return {
    commands: settings.config.agent.worktrees.setupCommands,
    project: folder,
    owed: (await pendingInstalls(records, checkout)).flatMap(({ installs }) => installs),
    run: machine.shell.run,
    sandbox: sandbox && { ...sandbox, denied },
    denied,
  };
}

/** The gate by these settings, which must be trusted: an untrusted project could also have switched it off. */
export async function gateFor(
  machine: Machine,
  records: Records,
  location: Location,
  settings: Settings,
  waiter?: Actor,
): Promise<Gate | undefined> {
  if (!(await isTrusted(records, location.project, settings))) throw notTrusted();
  const { verifyCommands: commands, verifyCwd: cwd } = settings.config.agent;
  if (commands.length === 0) return undefined;
  const setup = await setupFor(machine, records, location, settings);
  return { commands, cwd, setup, venue: await venueFor(machine, settings, waiter) };
}

/** The gate by the settings in force whenever it is asked for. */
export function gateOf(actor: Actor, targets: Targets): () => Promise<Gate | undefined> {
  return async () => {
    await renewBranchConfig(actor, targets);
    return gateFor(targets.around, actor.store.read, actor.conversation, actor.settings(), actor);
  };
}
