import type { Store } from '@cadre/store';
import type { Meanings } from './recall/meanings.ts';

export interface Services {
  store: Store;
  secrets: () => string[];
  meanings: Meanings;
}
