import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect, isBusy } from './driver.ts';

export interface Lease {
  release(): void;
}

/**
 * Takes the lease on `name`, unless another holder has it. It is an operating system file lock,
 * so it is free the moment its holder dies, and a reused process id cannot be mistaken for it.
 */
export function tryLease(home: string, name: string): Lease | undefined {
  const folder = join(home, 'leases');
  mkdirSync(folder, { recursive: true });
  const lock = connect(join(folder, createHash('sha1').update(name).digest('hex')), { timeout: 0 });
  try {
    lock.exec('pragma journal_mode = memory; begin exclusive');
    return { release: () => void lock.close() };
  } catch (error) {
    lock.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}
