import { hash } from 'node:crypto';
import {
  type Agent,
  type CommandConfig,
  type HookConfig,
  isRecord,
  type McpServerConfig,
  type TrustItem,
} from '@cadre/protocol';
import { stringify } from 'yaml';
import { DEFAULT_TIMEOUT_MS } from './config/commands.ts';
import type { ProjectConfigFile } from './config/schema.ts';
import { leavesProject, type Weakening } from './config/weakenings.ts';

const USUAL = new Map<string, unknown>([
  ['timeoutMs', DEFAULT_TIMEOUT_MS],
  ['retries', 0],
  ['sandbox', true],
  ['async', false],
]);

/** Gathers what a project may not do until the user has seen it. */
export class Trust {
  readonly #items: TrustItem[] = [];
  readonly #facts: unknown[] = [];

  addCommands(file: string, agent: ProjectConfigFile['agent']): void {
    const { verifyCommands = [], verifyCwd = '.', worktrees } = agent ?? {};
    const add = (what: string, { name, ...command }: CommandConfig): void => this.#add(file, what, command);
    for (const command of verifyCommands) add('Gate command', command);
    const movesCommands = verifyCommands.length > 0 ? verifyCwd !== '.' : leavesProject(verifyCwd);
    if (movesCommands) this.#add(file, 'Folder in which the gate runs', verifyCwd);
    for (const command of worktrees?.setupCommands ?? []) add('Setup command', command);
  }

  addWeakening(file: string, { what, detail, setting }: Weakening): void {
    if (setting) this.#facts.push(['Weakens', setting]);
    this.#items.push({ file, what, content: reveal(detail) });
  }

  addHook(file: string, { event, ...hook }: HookConfig): void {
    this.#add(file, `${event} hook`, hook);
  }

  addServer(file: string, name: string, server: McpServerConfig): void {
    this.#add(file, `MCP server ${JSON.stringify(name)}`, server);
  }

  addEmbeddedCommand(file: string, name: string, line: string): void {
    this.#add(file, `Command that /${name} runs`, line);
  }

  addAgent({ id, origin, file, ...agent }: Agent): void {
    this.#add(file, `Replaces your agent ${JSON.stringify(id)}`, agent);
  }

  /** The path is what is trusted: the file is the user's own, and may hold what should not be shown or stored. */
  addPrivateFile(file: string, path: string): void {
    this.#add(file, 'Sends a private file to the model', path);
  }

  summary(): { fingerprint: string; items: TrustItem[] } {
    const sortKeys = (_key: string, value: unknown): unknown =>
      isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
    const fingerprint = hash('sha256', JSON.stringify(this.#facts, sortKeys));
    return { fingerprint, items: this.#items };
  }

  #add(file: string, what: string, subject: string | object): void {
    this.#facts.push([what, subject]);
    this.#items.push({ file, what, content: reveal(typeof subject === 'string' ? subject : show(subject)) });
  }
}

/** A plain shell line is shown as it is; anything more as YAML, less the options that have their usual value. */
function show(subject: object): string {
  const unusual = Object.entries(subject).filter(([key, value]) => value !== undefined && value !== USUAL.get(key));
  const fields = Object.fromEntries(unusual);
  if (unusual.length === 1 && typeof fields.command === 'string') return fields.command;
  return stringify(fields, { lineWidth: 0 }).trimEnd();
}

/** Spells out the characters with which text could hide or reorder part of itself on a screen. */
function reveal(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
