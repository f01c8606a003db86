import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HomeConfig } from '../config/home-config.ts';
import { keyPath } from '../config/providers.ts';
import { homeConfigSchema } from '../config/schema.ts';
import { hasVariable } from '../config/variables.ts';
import type { Places } from '../places.ts';
import { PRIVATE, saveHomeConfig } from './home-file.ts';
import { writeAtomically } from './write-file.ts';
import type { YamlDraft } from './yaml-draft.ts';

const KEYS_FOLDER = 'keys';

/**
 * Saves the home's config with this key in the setting at `path`, or with none. A variable is written there.
 * A key itself goes into a private file, which the setting's twin ending in `File` names.
 */
export function saveWithKey(draft: YamlDraft, path: string[], key: string | undefined, places: Places): void {
  // A new file for each key, so that no moment pairs one address with the other's key.
  const file = key && !hasVariable(key) ? `${KEYS_FOLDER}/${randomUUID()}` : null;
  const name = path.at(-1) ?? '';
  draft.patch(path.slice(0, -1), { [name]: file ? null : (key ?? null), [`${name}File`]: file });
  draft.check(homeConfigSchema());
  if (file) writeAtomically(keyPath(file, places), `${key}\n`, PRIVATE);
  saveHomeConfig(draft);
}

/** Only a file in Cadre's own folder for keys, and only if no second entry of `home` read it. */
export function removeStoredKey(file: string | undefined, { layer }: HomeConfig, places: Places): void {
  if (!file) return;
  const { providers = {}, forges = {} } = layer.content;
  const named = [
    ...Object.values(providers).map(({ apiKeyFile }) => apiKeyFile),
    ...Object.values(forges).map(({ tokenFile }) => tokenFile),
  ];
  const path = keyPath(file, places);
  const isShared = named.filter((other) => other && keyPath(other, places) === path).length > 1;
  if (dirname(path) === join(places.home, KEYS_FOLDER) && !isShared) rmSync(path, { force: true });
}

/** A secret stays with the host that it was given for. An address with a variable in it is compared as it is written. */
export function isSameHost(one: string, other: string): boolean {
  return (URL.parse(one)?.origin ?? one) === (URL.parse(other)?.origin ?? other);
}
