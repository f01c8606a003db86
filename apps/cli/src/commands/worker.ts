import { hostname } from 'node:os';
import { startWorker } from '@cadre/core';
import type { Installation } from '../installation.ts';
import { askedToEnd } from '../signals.ts';
import { plain, print, tell } from '../terminal/output.ts';

const LONGEST_NAME = 64;

export async function worker(
  { root, version }: Installation,
  { url, slots, name: given = hostname() }: { url?: string; slots: number; name?: string },
): Promise<void> {
  const name = given.replace(/[^\p{L}\p{N} ._-]/gu, '').slice(0, LONGEST_NAME);
  const log = (line: string): void => print(`${new Date().toISOString()} ${plain(line)}`);
  const { queue, close } = await startWorker({ env: process.env, packageRoot: root, version, url, name, slots, log });
  const ended = askedToEnd();
  print(`The worker ${name} is ready, with ${slots} ${slots === 1 ? 'slot' : 'slots'}, on the queue at ${queue}.`);
  await ended;
  await close();
  tell('Stopped. Its gates go to another worker, and its commands count as interrupted.');
}
