import { setFlagsFromString } from 'node:v8';

/**
 * A process that sees one request through mostly waits, and its garbage dies young. The optimising compilers
 * cost it more CPU than they save, and letting the heap grow ahead of need only adds memory.
 */
export function keepProcessLean(): void {
  // Node's own modules come precompiled, but only for the flags that it started with.
  for (const name of [
    'child_process',
    'crypto',
    'http',
    'os',
    'fs/promises',
    'readline/promises',
    'stream/consumers',
    'timers/promises',
  ])
    process.getBuiltinModule(name);
  // The vendors' SDKs use it, and it brings in all of undici.
  Reflect.get(globalThis, 'Headers');
  setFlagsFromString('--no-opt');
  setFlagsFromString('--no-maglev');
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
}
