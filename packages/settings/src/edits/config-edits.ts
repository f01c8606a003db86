import { type BudgetConfig, CadreError, type Routing } from '@cadre/protocol';
import type * as z from 'zod';
import { type HomeConfig, routedProviders } from '../config/home-config.ts';
import { quote, suggest } from '../files/nearest.ts';
import { saveHomeConfig } from './home-file.ts';
import { YamlDraft } from './yaml-draft.ts';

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
  saveHomeConfig(draft);
}

/** Here null is written, since it lifts the limit. */
export function saveBudget(budget: Partial<BudgetConfig>, home: HomeConfig): void {
  const draft = new YamlDraft(home.layer.file);
  for (const [key, limit] of Object.entries(budget)) if (limit !== undefined) draft.set(['budget', key], limit);
  saveHomeConfig(draft);
}
