import { setFlagsFromString } from 'node:v8';

const NEEDED_BY_EVERY_RUN = [
  'child_process',
  'crypto',
  'http',
  'os',
  'fs/promises',
  'stream/consumers',
  'timers/promises',
];
/** A full collection costs later versions of V8 more, so there they are spaced further apart. */
const HEAP_GROWTH_PERCENT = process.versions.node.startsWith('20.') ? 50 : 150;

/**
 * A process that sees one request through mostly waits, and its garbage dies young. The optimising compilers
 * cost it more CPU than they save, and letting the heap grow ahead of need only adds memory.
 */
export function keepProcessLean(): void {
  // Node's own modules come precompiled, but only for the flags that it started with.
  for (const name of NEEDED_BY_EVERY_RUN) process.getBuiltinModule(name);
  // The vendors' SDKs use it, and it brings in all of undici.
  Reflect.get(globalThis, 'Headers');
  setFlagsFromString('--no-opt');
  setFlagsFromString('--no-maglev');
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--no-parallel-scavenge');
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
}
