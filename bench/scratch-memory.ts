import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Memory } from '../packages/memory/src/index.ts';
import type { Embedder } from '../packages/memory/src/meanings.ts';
import { Store } from '../packages/store/src/index.ts';

export async function withMemory(use: (memory: Memory) => Promise<void>, embedder?: Embedder): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'cadre-bench-'));
  const store = await Store.open(home);
  try {
    await use(new Memory({ store, embedder: () => embedder, secrets: () => [] }));
  } finally {
    await store.close();
    rmSync(home, { recursive: true });
  }
}
