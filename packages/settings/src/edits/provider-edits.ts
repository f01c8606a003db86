import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CadreError, type ProviderConfig, type ProviderEdit } from '@cadre/protocol';
import { type HomeConfig, routedProviders } from '../config/home-config.ts';
import { impliedProviders, keyPath } from '../config/providers.ts';
import { homeConfigSchema } from '../config/schema.ts';
import { hasVariable } from '../config/variables.ts';
import { isMap } from '../files/fields.ts';
import { quote } from '../files/nearest.ts';
import type { Places } from '../places.ts';
import { PRIVATE } from './config-edits.ts';
import { writeAtomically } from './write-file.ts';
import { YamlDraft } from './yaml-draft.ts';

const KEYS_FOLDER = 'keys';

export function saveProvider(
  id: string,
  edit: ProviderEdit,
  home: HomeConfig,
  places: Places,
  env: NodeJS.ProcessEnv,
): void {
  const { apiKey, baseUrl, models, ...plain } = edit;
  const before = find(id, home);
  const path = ['providers', id];
  const draft = draftWithProviders(home, env);
  // An address that is sent back as it was shown may be written as a variable.
  draft.patch(path, { ...plain, baseUrl: baseUrl === before?.baseUrl ? undefined : baseUrl });
  if (models === null) draft.remove([...path, 'models']);
  if (models) setModels(draft, [...path, 'models'], models, before);

  const key = apiKey?.trim() || undefined;
  // A new file for each key, so that no moment pairs one address with the other's key.
  const keyFile = key && !hasVariable(key) ? `${KEYS_FOLDER}/${randomUUID()}` : undefined;
  const dropsKey = key !== undefined || (before !== undefined && changesHost(before, edit));
  if (dropsKey) draft.patch(path, { apiKey: (keyFile ? null : key) ?? null, apiKeyFile: keyFile ?? null });
  draft.check(homeConfigSchema());
  if (keyFile) writeAtomically(keyPath(keyFile, places), `${key}\n`, PRIVATE);
  draft.save(homeConfigSchema(), PRIVATE);
  if (dropsKey) removeStoredKey(id, home, places);
}

/** Takes the routing that names it along. */
export function removeProvider(id: string, home: HomeConfig, places: Places, env: NodeJS.ProcessEnv): void {
  if (!find(id, home)) throw new CadreError('not-found', `There is no provider ${quote(id)}.`);
  const draft = draftWithProviders(home, env);
  draft.remove(['providers', id]);
  for (const [path, named] of routedProviders(home.config.routing)) if (named === id) draft.remove(path);
  draft.save(homeConfigSchema(), PRIVATE);
  removeStoredKey(id, home, places);
}

function find(id: string, { config }: HomeConfig): ProviderConfig | undefined {
  return Object.hasOwn(config.providers, id) ? config.providers[id] : undefined;
}

/** A `providers` key ends the ones that the environment implies, so those are written out with it. */
function draftWithProviders(home: HomeConfig, env: NodeJS.ProcessEnv): YamlDraft {
  const draft = new YamlDraft(home.layer.file);
  if (!home.layer.content.providers) draft.patch(['providers'], impliedProviders(env));
  return draft;
}

/** A model that stays keeps its price and limits. */
function setModels(
  draft: YamlDraft,
  path: string[],
  models: NonNullable<ProviderEdit['models']>,
  before?: ProviderConfig,
): void {
  draft.setList(
    path,
    models.map(({ id }) => ({ id })),
    (old, { id }) => isMap(old) && old.id === id,
  );
  for (const [index, { id, enabled }] of models.entries()) {
    const wasEnabled = before?.models?.find((model) => model.id === id)?.enabled ?? true;
    if (enabled !== undefined && enabled !== wasEnabled) draft.set([...path, index, 'enabled'], enabled);
  }
}

function changesHost(
  before: ProviderConfig,
  { type = before.type, preset = before.preset, baseUrl = before.baseUrl }: ProviderEdit,
): boolean {
  const destination = (provider: Pick<ProviderEdit, 'type' | 'preset' | 'baseUrl'>): string =>
    provider.baseUrl && URL.canParse(provider.baseUrl)
      ? new URL(provider.baseUrl).origin
      : `${provider.type} ${provider.preset}`;
  return destination(before) !== destination({ type, preset, baseUrl });
}

/** Only a file in Cadre's own folder for keys, and only if no other provider reads it. */
function removeStoredKey(id: string, home: HomeConfig, places: Places): void {
  const { [id]: provider, ...others } = home.layer.content.providers ?? {};
  if (!provider?.apiKeyFile) return;
  const path = keyPath(provider.apiKeyFile, places);
  const isShared = Object.values(others).some(({ apiKeyFile }) => apiKeyFile && keyPath(apiKeyFile, places) === path);
  if (dirname(path) === join(places.home, KEYS_FOLDER) && !isShared) rmSync(path, { force: true });
}
