import type { Store } from '@cadre/store';
import type { Meanings } from './meanings.ts';

export interface Services {
  store: Store;
  secrets: () => string[];
  meanings: Meanings;
}
