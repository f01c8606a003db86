import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

interface Finding<T> {
  at: number;
  value: T;
}

/** What took a request or a process to find out, kept on disk so that the next start need not ask again. */
export class Findings {
  private readonly folder: string;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'providers');
  }

  /** What was found about `subject` within `maxAgeMs`, or else what `find` finds. `subject` is stored as a hash. */
  async recall<T>(subject: unknown, maxAgeMs: number, find: () => Promise<T>): Promise<T> {
    const file = join(this.folder, `${createHash('sha256').update(JSON.stringify(subject)).digest('hex')}.json`);
    // A file that is missing or damaged only means finding out again.
    const kept: Finding<T> | undefined = await readFile(file, 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    if (kept && Date.now() - kept.at < maxAgeMs) return kept.value;
    const value = await find();
    const draft = `${file}.${randomUUID()}`;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(draft, JSON.stringify({ at: Date.now(), value }));
    await rename(draft, file);
    return value;
  }
}
