import { createPreference } from '../lib/store.ts';

export const THEMES = ['system', 'light', 'dark'] as const;

export const theme = createPreference<(typeof THEMES)[number]>('theme', 'system');
