import { CadreError, isRecord, type ProviderConfig, type ProviderEdit } from '@cadre/protocol';
import { type HomeConfig, routedProviders } from '../config/home-config.ts';
import { impliedProviders } from '../config/providers.ts';
import { quote } from '../files/nearest.ts';
import type { Places } from '../places.ts';
import { saveHomeConfig } from './home-file.ts';
import { removeStoredKey, saveWithKey } from './stored-keys.ts';
import { YamlDraft } from './yaml-draft.ts';

export function saveProvider(
  id: string,
  edit: ProviderEdit,
  home: HomeConfig,
  places: Places,
  env: NodeJS.ProcessEnv,
): void {
  const { apiKey, baseUrl, region, project, headers, models, ...plain } = edit;
  const before = find(id, home);
  const path = ['providers', id];
  const draft = draftWithProviders(home, env);
  // What is sent back as it was shown may be written as a variable.
  const changed = Object.entries({ baseUrl, region, project }).filter(
    ([name, value]) => value !== before?.[name as keyof ProviderConfig],
  );
  draft.patch(path, { ...plain, ...Object.fromEntries(changed) });
  const isMoved = before !== undefined && changesHost(before, edit);
  if (isMoved) draft.remove([...path, 'headers']);
  if (headers) setHeaders(draft, [...path, 'headers'], headers, isMoved ? [] : headerNamesOf(id, home));
  if (models === null) draft.remove([...path, 'models']);
  if (models) setModels(draft, [...path, 'models'], models, before);

  const key = apiKey?.trim() || undefined;
  if (key !== undefined || isMoved) {
    saveWithKey(draft, [...path, 'apiKey'], key, places);
    removeStoredKey(keyFileOf(id, home), home, places);
  } else saveHomeConfig(draft);
}

/** Takes the routing that names it along. */
export function removeProvider(id: string, home: HomeConfig, places: Places, env: NodeJS.ProcessEnv): void {
  requireProvider(id, home);
  const draft = draftWithProviders(home, env);
  draft.remove(['providers', id]);
  for (const [path, named] of routedProviders(home.config.routing)) if (named === id) draft.remove(path);
  saveHomeConfig(draft);
  removeStoredKey(keyFileOf(id, home), home, places);
}

export function requireProvider(id: string, home: HomeConfig): ProviderConfig {
  const provider = find(id, home);
  if (!provider) throw new CadreError('not-found', `There is no provider ${quote(id)}.`);
  return provider;
}

function find(id: string, { config }: HomeConfig): ProviderConfig | undefined {
  return Object.hasOwn(config.providers, id) ? config.providers[id] : undefined;
}

/** A `providers` key ends the ones that the environment implies, so those are written out with it. */
export function draftWithProviders(home: HomeConfig, env: NodeJS.ProcessEnv): YamlDraft {
  const draft = new YamlDraft(home.layer.file);
  if (!home.layer.content.providers) draft.patch(['providers'], impliedProviders(env));
  return draft;
}

/** A model that stays keeps its price and limits. */
export function setModels(
  draft: YamlDraft,
  path: string[],
  models: NonNullable<ProviderEdit['models']>,
  before?: ProviderConfig,
): void {
  draft.setList(
    path,
    models.map(({ enabled: _, ...model }) => model),
    (old, { id }) => isRecord(old) && old.id === id,
  );
  for (const [index, { id, enabled }] of models.entries()) {
    const wasEnabled = before?.models?.find((model) => model.id === id)?.enabled ?? true;
    if (enabled !== undefined && !(enabled && wasEnabled)) draft.set([...path, index, 'enabled'], enabled);
  }
}

function setHeaders(draft: YamlDraft, path: string[], headers: Record<string, string>, stored: string[]): void {
  for (const name of stored) if (!Object.hasOwn(headers, name)) draft.remove([...path, name]);
  for (const [name, value] of Object.entries(headers)) {
    if (value) draft.set([...path, name], value);
    else if (!stored.includes(name)) throw new CadreError('invalid-input', `The header ${quote(name)} needs a value.`);
  }
  if (Object.keys(headers).length === 0) draft.remove(path);
}

function headerNamesOf(id: string, home: HomeConfig): string[] {
  return Object.keys(find(id, home)?.headers ?? {});
}

function changesHost(
  before: ProviderConfig,
  { type = before.type, preset = before.preset, baseUrl = before.baseUrl }: ProviderEdit,
): boolean {
  const destination = (provider: Pick<ProviderEdit, 'type' | 'preset' | 'baseUrl'>): string =>
    URL.parse(provider.baseUrl ?? '')?.origin ?? `${provider.type} ${provider.preset}`;
  return destination(before) !== destination({ type, preset, baseUrl });
}

function keyFileOf(id: string, { layer }: HomeConfig): string | undefined {
  return layer.content.providers?.[id]?.apiKeyFile;
}
