// Installs and builds whatever is missing, so that `npm start` and `npm test` work in a fresh clone.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

// A global install passes these on, and they would send the install below to the global folder too.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|location)$/i.test(name)),
);
const run = (command) =>
  execSync(command, { stdio: ['ignore', 2, 2], env: { ...env, TURBO_TELEMETRY_DISABLED: '1', CADRE_PREPARING: '1' } });

// The SQLite driver is compiled for one major version of Node.
const wanted = createHash('sha1')
  .update(readFileSync('package-lock.json'))
  .update(process.versions.modules)
  .digest('hex');
const stamp = 'node_modules/.cadre-installed';
const isInstalled = existsSync(stamp) ? readFileSync(stamp, 'utf8') === wanted : existsSync('node_modules/.bin/turbo');

// The install below runs this script again, as its own `prepare`.
if (!process.env.CADRE_PREPARING) {
  const wasJustInstalled = process.env.npm_lifecycle_event === 'prepare' && existsSync('node_modules/.bin/turbo');
  if (!isInstalled && !wasJustInstalled) run('npm ci --include=dev --no-audit --no-fund');
  writeFileSync(stamp, wanted);
  run('npm run build');
}
