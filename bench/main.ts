// `npm run bench` runs every suite; `npm run bench -- peers crowd` runs those.
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';

const SUITES = [
  'peers',
  'wires',
  'start-up',
  'features',
  'teams',
  'crowd',
  'big-home',
  'endurance',
  'writers',
  'landing',
  'threads',
  'workers',
  'memory',
  'web',
];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
const unknown = chosen.filter((name) => !SUITES.includes(name));
if (unknown.length > 0) {
  console.error(`There is no suite ${unknown.join(', ')}. The suites are: ${SUITES.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`);
for (const name of chosen) {
  console.log(`\n## ${name}`);
  const file = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  if (spawnSync(process.execPath, [...process.execArgv, file], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
