import type { BranchSummary } from '@cadre/protocol';
import type { ModelCall } from '@cadre/testkit';
import { inOneReply, say, write } from '../script.ts';
import { openWorld, type WorldOptions } from '../world.ts';
import type { TestForge } from './forge.ts';

/** Writes a file for each `job_name` that it is told of; `job_ci` is a workflow. */
export function doJobs({ latest, results }: ModelCall) {
  const jobs = results.length > 0 ? [] : [...new Set(latest.match(/job_[a-z]+/g))];
  const pathOf = (job: string) => (job === 'job_ci' ? '.github/workflows/ci.yaml' : job);
  return jobs.length > 0 ? inOneReply(...jobs.map((job) => write(pathOf(job), 'done\n'))) : say('It is done.');
}

/** A project whose origin is on this forge. */
export async function workOn<Forge extends TestForge>(forge: Forge, options: WorldOptions = {}) {
  const world = await openWorld({
    script: { lead: doJobs },
    ...options,
    config: { forges: forge.config(), ...options.config },
  });
  forge.adopt(world);
  return {
    world,
    forge,
    /** Asks for a pull request from the branch `x`. */
    ask: (message = 'Do job_one.') => world.run(message, '--branch', 'x', '--pr'),
    /** Looks once. Gives how it ended, and what that look told the model. */
    async sync(...flags: string[]) {
      const before = world.model.requests.length;
      const ended = await world.cadre('pr', 'sync', ...flags);
      return {
        ...ended,
        told: world.model.requests
          .slice(before)
          .map(({ latest }) => latest)
          .join('\n'),
      };
    },
    jobsOn: (branch = 'x') => forge.files(branch).filter((path) => path !== 'README.md'),
    branch: async () => (await world.json<{ branches: BranchSummary[] }>('branches')).branches[0],
    everythingTold: () => world.model.requests.map(({ text }) => text).join('\n'),
  };
}
