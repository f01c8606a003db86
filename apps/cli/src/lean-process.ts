import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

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
/** From the heap of a bare Node to that of a short request. */
const FIRST_GROWTH_PERCENT = 500;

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
  collectWhileSmall();
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
}

/** V8 plans each full collection at the end of the one before, and would place the first in the middle of a short request. */
function collectWhileSmall(): void {
  setFlagsFromString(`--heap-growing-percent=${FIRST_GROWTH_PERCENT}`);
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
  setFlagsFromString('--no-expose-gc');
}
