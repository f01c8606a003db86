import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEntry, splitEntries } from './tools.ts';

test('a list of tools gives the same entries however it is typed', () => {
  const name = fc.constantFrom('Read', 'Bash', 'Edit', 'mcp__docs__search');
  const pattern = fc.constantFrom(undefined, 'git diff*', 'a, b', 'echo (x)', 'npm run test:*', './src/**');
  const entries = fc.array(fc.record({ name, pattern }), { minLength: 1, maxLength: 5 });
  const typed = fc.constantFrom(
    (all) => all,
    (all) => all.join(', '),
    (all) => all.join(' '),
    (all) => all.join(',').split(','),
    (all) => all.map((entry) => `- ${entry}\n`).join(''),
    (all) => JSON.stringify(all),
  );
  const property = fc.property(entries, typed, (entries, type) => {
    const written = entries.map(({ name, pattern }) => (pattern ? `${name}(${pattern})` : name));
    const read = splitEntries(type(written));
    expect(read).toEqual(written);
    expect(read.map((entry) => parseEntry(entry).pattern)).toEqual(entries.map(({ pattern }) => pattern));
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});
