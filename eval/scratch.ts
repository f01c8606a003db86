import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import type { Trial } from './attempt.ts';

/** An openai-compatible server, to be used instead of the user's providers. */
export interface Endpoint {
  baseUrl: string;
  model: string;
  price?: { input: number; output: number };
}

export const ENDPOINT_PROVIDER = 'endpoint';

/** Without what `npm run` adds, which would lend the project Cadre's tools and tell the model where the checks are. */
function usersEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_.*|INIT_CWD|PWD|OLDPWD|_)$/.test(name));
  const folders = process.env.PATH?.split(delimiter).filter((folder) => !folder.endsWith(join('node_modules', '.bin')));
  return { ...Object.fromEntries(kept), PATH: folders?.join(delimiter) };
}

function copyProviders(home: string): void {
  const theirs = process.env.CADRE_HOME ?? join(homedir(), '.cadre');
  for (const name of ['config.yaml', 'config.yml', 'keys'].filter((entry) => existsSync(join(theirs, entry)))) {
    cpSync(join(theirs, name), join(home, name), { recursive: true });
  }
}

function configFor({ baseUrl, model, price }: Endpoint): string {
  const apiKey = process.env.EVAL_API_KEY && `\${EVAL_API_KEY}`;
  const provider = { type: 'openai-compatible', baseUrl, apiKey, models: [{ id: model, price }] };
  return stringify({ providers: { [ENDPOINT_PROVIDER]: provider }, routing: { defaultProvider: ENDPOINT_PROVIDER } });
}

/** The user's own instructions, hooks and servers would change the score. */
function leaveOutClaudeCode(home: string): void {
  const file = join(home, existsSync(join(home, 'config.yml')) ? 'config.yml' : 'config.yaml');
  const config = parseDocument(existsSync(file) ? readFileSync(file, 'utf8') : '');
  config.set('claudeCode', { userFiles: false });
  writeFileSync(file, String(config));
}

/** A home with the shipped agents, so that neither the user's memory nor their history is touched. */
export function createScratch(endpoint?: Endpoint): Pick<Trial, 'path' | 'env'> & { root: string } {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-eval-')));
  const home = join(root, 'home');
  mkdirSync(home);
  if (endpoint) writeFileSync(join(home, 'config.yaml'), configFor(endpoint));
  else copyProviders(home);
  leaveOutClaudeCode(home);
  const env = { ...usersEnvironment(), CADRE_HOME: home, XDG_STATE_HOME: join(root, 'state') };
  return { root, path: join(root, 'project'), env };
}
