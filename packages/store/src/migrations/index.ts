import type { Migration } from 'kysely';
import * as conversations from './001-conversations.ts';

/** In order. A released migration never changes. */
export const MIGRATIONS: Migration[] = [conversations];
