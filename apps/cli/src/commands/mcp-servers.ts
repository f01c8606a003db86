import { createInterface } from 'node:readline';
import { CadreError, MCP_STATE_NAMES, type McpServerEdit, type McpServerSummary, mcpSecretsIn } from '@cadre/protocol';
import { EXIT_CODES } from '../exit-codes.ts';
import type { Context } from '../installation.ts';
import { askedToEnd } from '../signals.ts';
import { plain, print, printJson, tell } from '../terminal/output.ts';

interface InProject {
  cwd: string;
}

interface AddOptions extends NonNullable<McpServerEdit['oauth']> {
  transport?: McpServerEdit['type'];
  env?: string[];
  header?: string[];
}

function describe({ name, state, target, file, problem, tools }: McpServerSummary): string {
  const lines = [`${name}: ${MCP_STATE_NAMES[state]}`, target.join(' '), `From ${file}`, problem];
  if (state === 'ready') lines.push(`Tools: ${tools.map((tool) => tool.name).join(', ') || 'none'}`);
  return plain(lines.filter(Boolean).join('\n')).replaceAll('\n', '\n  ');
}

export async function list({ cadre }: Context, { cwd, json }: InProject & { json?: boolean }): Promise<void> {
  const servers = await cadre.mcp.check(cwd);
  if (json) printJson({ servers });
  else print(servers.map(describe).join('\n\n') || 'There are no MCP servers. `cadre mcp add` adds one.');
}

export async function add({ cadre }: Context, name: string, target: string[], options: AddOptions): Promise<void> {
  const { transport, env = [], header = [], ...oauth } = options;
  const type = transport ?? (/^https?:\/\//i.test(target[0] ?? '') ? 'http' : 'stdio');
  const [lines, misplaced] = type === 'stdio' ? [env, header] : [header, env];
  if (misplaced.length > 0)
    throw new CadreError('invalid-input', '--env is for a program, and --header for an address.');
  cadre.mcp.add(name, { type, target, secrets: mcpSecretsIn(lines, type), oauth });
  print(`Added ${name}, for all your projects. \`cadre mcp list\` shows whether it works.`);
}

export async function remove({ cadre }: Context, name: string): Promise<void> {
  await cadre.mcp.remove(name);
  print(`Removed ${name}.`);
}

export async function login({ cadre }: Context, name: string, { cwd }: InProject): Promise<void> {
  const signIn = await cadre.mcp.beginSignIn(name, cwd);
  const interrupted = askedToEnd().then(() => 'interrupted' as const);
  tell(`To sign in to ${name}, open this in a browser:`);
  print(signIn.url);
  tell('If the browser is on another machine, it ends at a page that does not load. Paste that page’s address here.');
  const pasted = createInterface({ input: process.stdin }).on('line', (address) => {
    if (signIn.awaits(address)) signIn.finish(address).catch(() => {});
    else if (address.trim()) tell('That is not the address of this sign-in’s last page.');
  });
  const outcome = await Promise.race([signIn.outcome, interrupted]);
  pasted.close();
  if (outcome === 'interrupted') process.exitCode = EXIT_CODES.interrupted;
  else if (outcome) throw outcome;
  else {
    const server = (await cadre.mcp.list(cwd)).find((one) => one.name === name);
    print(`Signed in.\n${server ? describe(server) : ''}`);
  }
}

export async function logout({ cadre }: Context, name: string, { cwd }: InProject): Promise<void> {
  await cadre.mcp.signOut(name, cwd);
  print(`Signed out of ${name}: its tokens are deleted.`);
}
