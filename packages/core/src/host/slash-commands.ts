import { sep } from 'node:path';
import { type Agent, CadreError, type Message } from '@cadre/protocol';
import { findCommand, mentionsIn, type SlashCommand } from '@cadre/settings';
import { endingOf, isDenied } from '@cadre/workspace';
import { clip } from '../base/text.ts';
import { sandboxFor } from '../changes/sandbox.ts';
import type { Actor } from '../requests/actor.ts';
import { isAskedFor } from '../tools/permission.ts';
import type { Kit } from '../tools/tool.ts';

const TIMEOUT_MS = 120_000;
const OUTPUT_ROOM = 30_000;
const FILES_ROOM = 100_000;
const SMALLEST_ROOM = 1000;

/** It runs as an agent's command would without a question, or else is left to the agent, who can ask. */
async function outputOf(kit: Kit, line: string): Promise<string> {
  const { actor, settings, machine, workspace } = kit;
  if (await isDenied(settings.config.security.deny, 'run_command', line))
    return `[Not run, because a deny rule refuses it: ${line}]`;
  const sandbox = await sandboxFor(machine, settings);
  const { needsPlan } = await actor.store.read.requests.get(actor.requestId);
  const mayRun = sandbox && (sandbox.canLayer || !needsPlan) && !(await isAskedFor(kit, 'run_command', line));
  const placement = mayRun ? await workspace.commands.placeHook(true) : undefined;
  if (!placement?.confinement) return `[Not run, because it needs the user's approval. Run it yourself: ${line}]`;
  const leavesNoTrace = sandbox?.canLayer && !placement.confinement.view;
  const result = await machine.shell.run({
    ...placement,
    confinement: { ...placement.confinement, purpose: 'agent', leavesNoTrace },
    command: line,
    env: { CLAUDE_PROJECT_DIR: actor.conversation.project },
    timeoutMs: TIMEOUT_MS,
    signal: actor.signal,
  });
  const output = clip(result.output.trimEnd(), OUTPUT_ROOM);
  return result.exitCode === 0 ? output : `${output}\n[${line}: ${result.timedOut ? 'Timed out.' : endingOf(result)}]`;
}

/** Nothing for what is no file, or one that the agent could not read without a question. */
async function readMentioned(kit: Kit, path: string, room: number): Promise<string | undefined> {
  try {
    const files = await kit.workspace.files();
    const { relative, sensitive } = files.locate(path, 'read');
    const { deny, ask } = kit.settings.config.security;
    if (sensitive || (await isDenied([...deny, ...ask], 'read_file', relative))) return undefined;
    const { text, attachments } = await files.read({ path, room });
    return attachments ? undefined : text;
  } catch (error) {
    if (error instanceof CadreError) return undefined;
    throw error;
  }
}

async function mentionedFiles(kit: Kit, command: SlashCommand, prose: string): Promise<string[]> {
  const sections: string[] = [];
  let room = FILES_ROOM;
  for (const path of mentionsIn(prose)) {
    if (room < SMALLEST_ROOM) break;
    const text = command.readOutside(path) ?? (await readMentioned(kit, path, Math.min(room, OUTPUT_ROOM)));
    if (text === undefined) continue;
    sections.push(`<file path=${JSON.stringify(path)}>\n${clip(text, room)}\n</file>`);
    room -= text.length;
  }
  return sections;
}

/**
 * Adds the body of the command that a user's message calls, from the settings that the user has trusted.
 * It goes beside the text, so the transcript and memory have only what was typed.
 */
export async function withCommand(kit: Kit, message: Message): Promise<Message> {
  const called = message.source === 'user' && findCommand(kit.settings.commands, message.text);
  if (!called) return message;
  const { command, typed } = called;
  const parts = command.fill(typed);
  let body = '';
  for (const { prose, line } of parts) body += line === undefined ? prose : await outputOf(kit, line);
  const sections = [
    `The user's message calls their command /${command.name}. Do what it says:`,
    body,
    ...(await mentionedFiles(kit, command, parts.map(({ prose }) => prose ?? ' ').join(''))),
    command.folder && `Its files are in ${command.folder.replace(kit.actor.conversation.project + sep, '')}.`,
  ];
  return { ...message, context: { ...message.context, command: sections.filter(Boolean).join('\n\n') } };
}

/** A command's model stands in for the agent's own, in the request that the command began. */
export async function asCommanded({ store, conversation, requestId, settings }: Actor, agent: Agent): Promise<Agent> {
  const request = await store.read.requests.get(requestId);
  if (request.conversationId !== conversation.id || !request.title.startsWith('/')) return agent;
  return { ...agent, model: findCommand(settings().commands, request.title)?.command.model ?? agent.model };
}
