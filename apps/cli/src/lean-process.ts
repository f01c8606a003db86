import { setFlagsFromString } from 'node:v8';

/**
 * A process that sees one request through mostly waits, and its garbage dies young. The optimising compiler
 * costs it more CPU than it saves, and letting the heap grow ahead of need only adds memory.
 */
export function keepProcessLean(): void {
  // Node's own modules come precompiled, but only for the flags that it started with.
  for (const name of ['crypto', 'http', 'net', 'os', 'fs/promises', 'stream/consumers']) process.getBuiltinModule(name);
  void Headers;
  setFlagsFromString('--no-opt');
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=30');
}
