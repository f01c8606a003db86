import type { Conversation } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';

export type Location = Pick<Conversation, 'project' | 'checkout'>;

/** While the files hold a mistake, the last good settings and that mistake. */
export type SettingsNow = Settings & { mistake?: string };
