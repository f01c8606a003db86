import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Frame, FramedCall } from './call.ts';

/** The frames of a call that sends these many bytes with each message, and then ends. */
function framesOf(sizes: number[]): Promise<Frame[]> {
  return new Promise((resolve) => {
    const frames: Frame[] = [];
    const call = new FramedCall('id', 'peer', async (_, frame) => {
      frames.push({ ...frame, from: 'sender' });
      if (!frame.part && !frame.message) resolve(frames);
      return true;
    });
    for (const [at, size] of sizes.entries()) call.send({ at }, Buffer.alloc(size, at + 1));
    call.close();
  });
}

test('what arrives is a beginning of what was sent, whole and in order, whichever frame is dropped or repeated', async () => {
  const size = fc.constantFrom(0, 1, 262_144, 262_145, 600_000);
  const property = fc.asyncProperty(
    fc.array(size, { maxLength: 4 }),
    fc.nat(),
    fc.nat(2),
    async (sizes, where, copies) => {
      const frames = await framesOf(sizes);
      const at = where % frames.length;
      const call = new FramedCall('id', 'sender', async () => true);
      for (const frame of frames.toSpliced(at, 1, ...Array(copies).fill(frames[at]))) call.take(frame);
      call.close();
      const arrived: number[] = [];
      for (let next = await call.receive().catch(() => null); next; next = await call.receive().catch(() => null)) {
        expect([next.message, next.bytes.every((byte) => byte === arrived.length + 1)]).toEqual([
          { at: arrived.length },
          true,
        ]);
        arrived.push(next.bytes.length);
      }
      expect(arrived).toEqual(copies === 1 ? sizes : sizes.slice(0, arrived.length));
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 40 });
});
