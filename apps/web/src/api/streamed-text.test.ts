import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StreamedText } from './streamed-text.ts';

test('a snapshot and the deltas around it join without a gap or a repeat, in any order of arrival', () => {
  const pieces = fc.array(fc.string({ minLength: 1 }), { minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(pieces, fc.nat(), fc.nat(), fc.nat(), (deltas, a, b, c) => {
      const whole = deltas.join('');
      const upTo = (count) => deltas.slice(0, count).join('');
      const firstHeard = a % deltas.length;
      const inSnapshot = firstHeard + (b % (deltas.length - firstHeard + 1));
      const steps = deltas.map((delta, index) => () => streamed.add(upTo(index).length, delta)).slice(firstHeard);
      steps.splice(c % (steps.length + 1), 0, () => streamed.begin(upTo(inSnapshot)));
      const streamed = new StreamedText();
      let shown = '';
      for (const step of steps) {
        step();
        expect(whole.startsWith(streamed.text) && streamed.text.startsWith(shown)).toBe(true);
        shown = streamed.text;
      }
      expect(shown).toBe(whole);
    }),
    { seed: 1 },
  );
});
