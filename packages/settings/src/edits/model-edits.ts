import { CadreError, discoversModels, type ModelEdit } from '@cadre/protocol';
import { type HomeConfig, routedProviders } from '../config/home-config.ts';
import { quote } from '../files/nearest.ts';
import { saveHomeConfig } from './home-file.ts';
import { draftWithProviders, requireProvider, setModels } from './provider-edits.ts';

function tiersNaming(providerId: string, id: string, { config }: HomeConfig): string[][] {
  return routedProviders(config.routing).flatMap(([path, ...named]) =>
    named[0] === providerId && named[1] === id ? [path] : [],
  );
}

/** A provider that lists its own models goes on doing so, and routing follows a corrected id. */
export function saveModel(providerId: string, edit: ModelEdit, home: HomeConfig, env: NodeJS.ProcessEnv): void {
  const { id, was = id, enabled, contextWindow, price } = edit;
  const provider = requireProvider(providerId, home);
  const stated = provider.models ?? [];
  const index = stated.findIndex((model) => model.id === was);
  if (was !== id && stated.some((model) => model.id === id))
    throw new CadreError('conflict', `${quote(providerId)} already has a model ${quote(id)}.`);
  const draft = draftWithProviders(home, env);
  const path = ['providers', providerId, 'models'];
  if (discoversModels(provider)) draft.set(['providers', providerId, 'discover'], true);
  setModels(draft, path, index < 0 ? [...stated, { id }] : stated, provider);
  const entry = [...path, index < 0 ? stated.length : index];
  draft.patch(entry, { id, enabled: enabled ? null : enabled, contextWindow });
  if (price) draft.patch([...entry, 'price'], price);
  if (price === null) draft.remove([...entry, 'price']);
  for (const tier of tiersNaming(providerId, was, home)) draft.set(tier, `${providerId}/${id}`);
  saveHomeConfig(draft);
}

/** Takes the routing that names it along. A provider that is left with no stated model is asked for its own. */
export function removeModel(providerId: string, id: string, home: HomeConfig, env: NodeJS.ProcessEnv): void {
  const provider = requireProvider(providerId, home);
  const others = provider.models?.filter((model) => model.id !== id) ?? [];
  const draft = draftWithProviders(home, env);
  if (others.length > 0) setModels(draft, ['providers', providerId, 'models'], others, provider);
  else draft.patch(['providers', providerId], { models: null, discover: null });
  for (const tier of tiersNaming(providerId, id, home)) draft.remove(tier);
  saveHomeConfig(draft);
}
