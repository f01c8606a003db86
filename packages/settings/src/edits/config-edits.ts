import { join } from 'node:path';
import { type BudgetConfig, CadreError, type Routing } from '@cadre/protocol';
import type * as z from 'zod';
import { type HomeConfig, routedProviders } from '../config/home-config.ts';
import { homeConfigSchema, projectConfigSchema } from '../config/schema.ts';
import { isMap } from '../files/fields.ts';
import { quote, suggest } from '../files/nearest.ts';
import { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import { Project } from '../project.ts';
import { assertStaysIn } from './write-file.ts';
import { YamlDraft } from './yaml-draft.ts';

export const PRIVATE = 0o600;

/** What is left out stays as it is; null removes it. */
export function saveRouting(routing: z.infer<typeof Routing>, home: HomeConfig): void {
  const known = Object.keys(home.config.providers);
  const before = routedProviders(home.config.routing).map(([, id]) => id);
  for (const [, id] of routedProviders(routing)) {
    if (known.includes(id) || before.includes(id)) continue;
    const cure = known.length > 0 ? suggest(id, known) : 'Add a provider first.';
    throw new CadreError('invalid-input', `There is no provider ${quote(id)}. ${cure}`);
  }
  const draft = new YamlDraft(home.layer.file);
  draft.patch(['routing'], { defaultProvider: routing.defaultProvider });
  draft.patch(['routing', 'tiers'], routing.tiers);
  draft.save(homeConfigSchema(), PRIVATE);
}

/** Here null is written, since it lifts the limit. */
export function saveBudget(budget: Partial<BudgetConfig>, home: HomeConfig): void {
  const draft = new YamlDraft(home.layer.file);
  for (const [key, limit] of Object.entries(budget)) if (limit !== undefined) draft.set(['budget', key], limit);
  draft.save(homeConfigSchema(), PRIVATE);
}

/** A command that the gate already has, by its line or its name, keeps its options. */
export function saveGate(commands: string[], project: string, places: Places): void {
  const sources = new Sources();
  if (sources.kind(project) !== 'folder') throw new CadreError('not-found', `There is no folder ${project}.`);
  const { cadreFolder } = new Project(project, undefined, places, sources);
  if (!cadreFolder) {
    const cure = `Set agent.verifyCommands in ${join(places.home, 'config.yaml')} if every project should have this gate.`;
    throw new CadreError(
      'invalid-input',
      `${project} can have no settings of its own: its .cadre is Cadre's home. ${cure}`,
    );
  }
  const file = sources.yamlPath(cadreFolder, 'config');
  sources.findings.throwMistakes('invalid-config');
  assertStaysIn(project, file);
  const draft = new YamlDraft(file);
  draft.setList(['agent', 'verifyCommands'], commands, (old, line) =>
    isMap(old) ? [old.name, [old.command, old.args ?? []].flat().join(' ')].includes(line) : old === line,
  );
  draft.save(projectConfigSchema());
}
