import type { Paging } from '../http/api.ts';

export const PAGING: Paging = { query: 'per_page=100', fullAt: 100 };
