// Times an import of 100,000 generated facts and recall among them: `npx tsx bench/memory.ts`.
import { cpus, loadavg } from 'node:os';
import type { ImportedFact, Memory } from '../packages/memory/src/index.ts';
import { withMemory } from './scratch-memory.ts';

const FACTS = 100_000;
const QUERIES = 300;
const WARM_UP = 20;
const MAX_IMPORT_MS = 10_000;
const MAX_RECALL_MS = 20;
const SYLLABLES = [...'bcdfgklmnprstvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const ENDINGS = ['', '', '', 's', 'ed', 'ing'];

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)] as Item;
const times = <Item>(count: number, make: () => Item): Item[] => Array.from({ length: count }, make);

/** Draws words by Zipf's law, as in real text: the commonest is in about half of all facts. */
function writer(vocabulary: number): (words: number) => string {
  const stems = times(vocabulary, () => times(2 + Math.floor(random() * 3), () => pick(SYLLABLES)).join(''));
  const word = (): string => `${stems[Math.floor(vocabulary ** random()) - 1]}${pick(ENDINGS)}`;
  return (words) => `${times(words, word).join(' ')}.`;
}

interface Timing {
  wall: number;
  cpu: number;
}

async function timed(work: () => Promise<unknown>): Promise<Timing> {
  const [start, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  return { wall: performance.now() - start, cpu: (user + system) / 1000 };
}

/** Wall time far above CPU time means that other programs were in the way. */
function report(name: string, { wall, cpu }: Timing, limit: number): void {
  const verdict = wall < limit ? 'within' : 'OVER';
  console.log(`  ${name.padEnd(24)}${wall.toFixed(1)} ms (CPU ${cpu.toFixed(1)} ms), ${verdict} ${limit} ms`);
  if (wall >= limit) process.exitCode = 1;
}

async function recallAt95(memory: Memory, query: () => string): Promise<Timing> {
  const timings: Timing[] = [];
  for (const text of times(WARM_UP + QUERIES, query)) {
    timings.push(await timed(() => memory.recall({ query: text, project: '/project-0', told: [] })));
  }
  const at95 = (key: keyof Timing): number =>
    Float64Array.from(timings.slice(WARM_UP), (timing) => timing[key]).sort()[Math.ceil(QUERIES * 0.95) - 1] as number;
  return { wall: at95('wall'), cpu: at95('cpu') };
}

function measureSpeed(vocabulary: number): Promise<void> {
  const write = writer(vocabulary);
  const facts = times(FACTS, (): ImportedFact => {
    const text = write(8 + Math.floor(random() * 10));
    return random() < 0.5 ? { text } : { text, scope: 'project', project: `/project-${Math.floor(random() * 3)}` };
  });
  console.log(`${FACTS} facts, a vocabulary of ${vocabulary} words`);
  return withMemory(async (memory) => {
    report('import', await timed(() => memory.import(facts)), MAX_IMPORT_MS);
    report('recall p95, 6 words', await recallAt95(memory, () => write(6)), MAX_RECALL_MS);
    report('recall p95, 500 words', await recallAt95(memory, () => write(500)), MAX_RECALL_MS);
  });
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
for (const vocabulary of [50_000, 300]) await measureSpeed(vocabulary);
