import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../commands/scratch.test-support.ts';
import { CLOCK_TICK_MS } from './entries.ts';
import { survey } from './survey.ts';

test('a later survey finds the secrets that have come to folders which had long been still', async () => {
  const { project, put } = scratch({ 'a/.env': '', 'a/b/plain': '', 'c/plain': '' });
  const found = async () => (await survey([project])).sensitive.map((path) => path.slice(project.length + 1)).sort();
  // A change within the same tick of the file system's clock would get the same date.
  const madeAt = Date.now();
  await expect.poll(() => Date.now() - madeAt).toBeGreaterThan(CLOCK_TICK_MS);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect([await found(), await found()]).toEqual([['a/.env'], ['a/.env']]);
  put('a/b/server.key', '');
  put('c/new/id_rsa', '');
  expect(await found()).toEqual(['a/.env', 'a/b/server.key', 'c/new/id_rsa']);
});
