import { expect, test } from 'vitest';
import { scratch } from '../requests/scratch.test-support.ts';
import { Transcript } from './transcript.ts';

test('a long transcript is kept for the next run, and is what the journal says whatever has happened since', async () => {
  const { store, conversationId } = await scratch();
  const say = (text: string) =>
    store.write((tx) => tx.journal.append('entry', { conversationId }, { kind: 'message', source: 'user', text }));
  const nextRun = async () => {
    const transcript = await Transcript.forRun(store.read, conversationId);
    expect(transcript.steps).toEqual((await Transcript.load(store.read, conversationId)).steps);
    return transcript;
  };
  await Promise.all(Array.from({ length: 210 }, (_, number) => say(`Message ${number}`)));
  const first = await nextRun();
  const own = await say('Of the run');
  first.add(own.seq, null, own.data);
  await say('After the run');
  expect(await nextRun()).toBe(first);

  await say('From elsewhere, during the run');
  const later = await say('Of the run');
  first.add(later.seq, null, later.data);
  await nextRun();
  await store.write((tx) => tx.journal.erase([conversationId], { from: own.seq, before: later.seq + 1 }));
  expect((await nextRun()).steps).toHaveLength(210);
});
