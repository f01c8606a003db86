import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Places, Settings, SettingsFiles } from '@cadre/settings';
import type { Location } from '../base/location.ts';
import { TOUR_MODEL } from './models.ts';
import { SCRIPT } from './script.ts';

export function toursFolder({ stateDir }: Places): string {
  return join(stateDir, 'cadre-tours');
}

/** A tour's project is `<tours folder>/<id>/<name>`. */
export function isTour(places: Places, location: Pick<Location, 'project'> | undefined): boolean {
  const [tours, above] = [toursFolder(places), dirname(dirname(location?.project ?? ''))];
  return basename(above) === basename(tours) && dirname(above) === realpathSync.native(places.stateDir);
}

/** The user's providers, hooks and memory play no part in the tour. Each agent's prompt names its part in the script. */
export function tourSettings(files: SettingsFiles): Settings {
  const { config } = files.load();
  const check = {
    name: 'node check.mjs',
    command: process.execPath,
    args: ['check.mjs'],
    timeoutMs: 30_000,
    retries: 0,
    sandbox: true,
  };
  return {
    config: {
      ...config,
      providers: {
        [TOUR_MODEL.provider]: {
          type: 'openai-compatible',
          enabled: true,
          maxConcurrent: 8,
          models: [{ id: TOUR_MODEL.id, enabled: true }],
        },
      },
      routing: { tiers: {} },
      agent: {
        verifyCommands: [check],
        verifyCwd: '.',
        verifyMaxRounds: 3,
        landing: 'auto',
        reviewers: [],
        maxParallel: 8,
        worktrees: { setupCommands: [] },
      },
      budget: { ...config.budget, requestRuns: null },
      memory: { capture: { ...config.memory.capture, enabled: false } },
      hooks: [],
      automations: {},
      notify: [],
      mcpServers: {},
      security: { ...config.security, sandbox: 'off', ask: [] },
    },
    agents: files.templates().flatMap((agent) => (agent.id in SCRIPT ? { ...agent, systemPrompt: agent.id } : [])),
    instructions: '',
    instructionsAround: () => [],
    skills: [],
    commands: [],
    trust: { fingerprint: '', items: [] },
    warnings: [],
    unapplied: [],
    secrets: [],
  };
}
