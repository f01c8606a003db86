import type { Migration } from 'kysely';
import * as conversations from './001-conversations.ts';
import * as memory from './002-memory.ts';
import * as oneLandingPath from './003-one-landing-path.ts';
import * as branches from './004-branches.ts';
import * as search from './005-search.ts';
import * as unattended from './006-unattended.ts';

/** In order. A released migration never changes. */
export const MIGRATIONS: Migration[] = [conversations, memory, oneLandingPath, branches, search, unattended];
