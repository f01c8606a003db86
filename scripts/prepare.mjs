// Installs and builds whatever is missing, so that `npm start` and `npm test` work in a fresh clone.
// As the `prepare` script it also builds what `npm pack` and an install from git ship.
import { execSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

// A global install or a dry run passes these on, and they would apply to the commands below too.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|location|dry_run)$/i.test(name)),
);
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2], env: { ...env, TURBO_TELEMETRY_DISABLED: '1' } });

const isOnlyBuilding = process.env.npm_lifecycle_event === 'prepare';
// From Node-API 10 on, npm installs an SQLite driver that comes ready built.
const hasReadyDriver = Number(process.versions.napi) >= 10;
const lockfile = createHash('sha1').update(readFileSync('package-lock.json')).digest('hex');
const wanted = hasReadyDriver ? `${lockfile} with a ready driver` : lockfile;
const stamp = 'node_modules/.cadre-installed';
// As `prepare` it runs right after an install, which has brought the packages up to date.
const isStale = !isOnlyBuilding && existsSync(stamp) && readFileSync(stamp, 'utf8') !== wanted;

// Unlike `npm ci`, this keeps a driver that has been compiled.
if (isStale || !existsSync('node_modules/.bin/turbo'))
  run('npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund');
writeFileSync(stamp, wanted);

// The other driver can take minutes to compile, serves one major version of Node, and is not needed to build.
const opensDatabase = () =>
  spawnSync(process.execPath, ['-e', 'new (require("better-sqlite3"))(":memory:")']).status === 0;
try {
  if (!isOnlyBuilding && !hasReadyDriver && !opensDatabase()) run('npm rebuild better-sqlite3');
} catch {
  console.error(`
The SQLite driver could neither be downloaded nor compiled. Node 22.14 and later need neither.
Compiling needs Python, make, a C++ compiler and Node's headers. If those cannot be downloaded,
set npm_config_nodedir=${dirname(dirname(process.execPath))}`);
  process.exit(1);
}

run('npm run build');
