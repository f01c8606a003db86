import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Log } from './log.ts';

test('an error is written at once, with its stack and without keys or other properties', () => {
  const home = mkdtempSync(join(tmpdir(), 'cadre-log-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  new Log(home).error('landing', Object.assign(new Error('Refused key-123'), { body: 'A message.' }), ['key-123']);
  expect(JSON.parse(readFileSync(join(home, 'logs/cadre.log'), 'utf8'))).toEqual({
    level: 50,
    time: expect.any(Number),
    pid: process.pid,
    msg: 'failed while landing',
    error: expect.stringMatching(/^Error: Refused \[secret\]\n +at /),
  });
});
