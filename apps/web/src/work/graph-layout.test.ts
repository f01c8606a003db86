import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from './graph-layout.ts';

test('a task lies right of its dependencies and of earlier phases', () => {
  const cells = layOut([
    { id: 'ship', phase: 1, dependsOn: [] },
    { id: 'page', phase: 0, dependsOn: ['api'] },
    { id: 'api', phase: 0, dependsOn: [] },
    { id: 'docs', phase: 0, dependsOn: [] },
  ]);
  expect(['api', 'docs', 'page', 'ship'].map((id) => cells.get(id).column)).toEqual([0, 0, 1, 2]);
});

test('every task gets a cell of its own, even with cycles and unknown dependencies', () => {
  const task = fc.record({ phase: fc.nat(3), dependsOn: fc.array(fc.nat(15).map(String)) });
  fc.assert(
    fc.property(fc.array(task, { maxLength: 12 }), (tasks) => {
      const cells = layOut(tasks.map((one, index) => ({ ...one, id: String(index) })));
      expect(new Set([...cells.values()].map(({ column, row }) => `${column} ${row}`)).size).toBe(tasks.length);
    }),
    { seed: 1 },
  );
});
