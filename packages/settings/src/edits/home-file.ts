import { homeConfigSchema } from '../config/schema.ts';
import type { YamlDraft } from './yaml-draft.ts';

export const PRIVATE = 0o600;

/** A new config is for its owner alone, since it may come to hold keys. */
export function saveHomeConfig(draft: YamlDraft): void {
  draft.save(homeConfigSchema(), PRIVATE);
}
