import { CadreError, type ForgeEdit, type ForgeSummary } from '@cadre/protocol';
import type { HomeConfig } from '../config/home-config.ts';
import { quote } from '../files/nearest.ts';
import type { Places } from '../places.ts';
import { saveHomeConfig } from './home-file.ts';
import { isSameHost, removeStoredKey, saveWithKey } from './stored-keys.ts';
import { YamlDraft } from './yaml-draft.ts';

function own<Entry>(entries: Record<string, Entry> = {}, id: string): Entry | undefined {
  return Object.hasOwn(entries, id) ? entries[id] : undefined;
}

/** As they are written, so that one whose variable is not set can be mended too. */
export function listForges({ layer, config }: HomeConfig): ForgeSummary[] {
  return Object.entries(layer.content.forges ?? {}).map(([id, { type, url, pollSeconds }]) => {
    const inForce = own(config.forges, id);
    return { id, type, url, pollSeconds, hasToken: Boolean(inForce?.token), isUsable: inForce !== undefined };
  });
}

/** A token stays only as long as the host that it was given for. */
export function saveForge(id: string, { token, ...fields }: ForgeEdit, home: HomeConfig, places: Places): void {
  const before = own(home.layer.content.forges, id);
  const draft = new YamlDraft(home.layer.file);
  draft.patch(['forges', id], fields);
  const key = token?.trim() || undefined;
  const changesHost = before && fields.url !== undefined && !isSameHost(fields.url, before.url);
  if (key || token === null || changesHost) {
    saveWithKey(draft, ['forges', id, 'token'], key, places);
    removeStoredKey(before?.tokenFile, home, places);
  } else saveHomeConfig(draft);
}

export function removeForge(id: string, home: HomeConfig, places: Places): void {
  const before = own(home.layer.content.forges, id);
  if (!before) throw new CadreError('not-found', `There is no forge ${quote(id)}.`);
  const draft = new YamlDraft(home.layer.file);
  draft.remove(['forges', id]);
  saveHomeConfig(draft);
  removeStoredKey(before.tokenFile, home, places);
}
