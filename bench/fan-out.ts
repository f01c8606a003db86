import assert from 'node:assert/strict';
import { CADRE_BIN } from '../test/support/process.ts';
import { delegate, read, say } from '../test/support/script.ts';
import type { World, WorldOptions } from '../test/support/world.ts';
import { footprint, median, repeated } from './measure.ts';

const ROUNDS = 3;

export interface Size {
  agents: number;
  reads: number;
}

/** A lead starts `agents` readers at once, and each reads `reads` files of 4 KB, one for each model call. */
export function fanOut({ agents, reads }: Size, paceMs?: number): WorldOptions {
  const names = Array.from({ length: reads }, (_, index) => `module-${index}.ts`);
  const words = (count: number): string => 'thinking aloud '.repeat(count / 2);
  return {
    agents: { reader: { tools: ['read_file'], maxTurns: 1000 } },
    files: Object.fromEntries(
      names.map((name) => [name, `// ${name}\n${'const total = price * quantity;\n'.repeat(128)}`]),
    ),
    script: {
      lead: [delegate(...Array(agents).fill('reader')), say(words(100))],
      reader: [...names.map((name) => ({ ...read(name), text: words(20), paceMs })), { text: words(100), paceMs }],
    },
  };
}

export function cadreOn(model: string): string[] {
  return [CADRE_BIN, 'run', '--new', '--json', '--model', model, 'Go.'];
}

/** The median CPU seconds and peak MiB of a program that does the fan-out, checked to have done all of it. */
export async function costOf(world: World, args: string[], { agents, reads }: Size): Promise<string> {
  const rounds = await repeated(ROUNDS, async () => {
    world.model.requests.length = 0;
    const cost = await footprint(world, args);
    assert.equal(
      world.calls('reader').filter(({ latest }) => latest.includes(`// module-${reads - 1}.ts`)).length,
      agents,
    );
    return cost;
  });
  return `${median(rounds.map(({ cpuS }) => cpuS)).toFixed(2)} s, ${median(rounds.map(({ peakMiB }) => peakMiB)).toFixed(0)} MiB`;
}
