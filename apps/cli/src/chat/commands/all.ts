import { existsSync } from 'node:fs';
import { CadreError } from '@cadre/protocol';
import { KEYS } from '../../help.ts';
import type { Passage } from '../passage.ts';
import type { Session } from '../session.ts';
import { BRANCH_COMMANDS } from './branches.ts';
import type { Command, Listed } from './command.ts';
import { CONVERSATION_COMMANDS } from './conversation.ts';
import { MESSAGE_COMMANDS } from './messages.ts';
import { WORK_COMMANDS } from './work.ts';

const COMMANDS: Command[] = [
  ...MESSAGE_COMMANDS,
  ...WORK_COMMANDS,
  ...BRANCH_COMMANDS,
  ...CONVERSATION_COMMANDS,
  { name: '/help', does: 'List the commands and the keys', run: ({ show, session }) => show(help(session)) },
  { name: '/exit', does: 'Leave; unfinished work is kept', run: ({ leave }) => leave() },
];

const usageOf = ({ name, takes }: Listed): string => (takes ? `${name} ${takes}` : name);

/** The chat's own, and those from files, which the engine carries out and which stand in for the chat's of one name. */
export function listCommands({ cadre, snapshot }: Session): Listed[] {
  const written = cadre.projects.commands(snapshot.self.project).map(({ name, description, argumentHint }) => ({
    name: `/${name}`,
    takes: argumentHint,
    does: description.slice(0, 80),
  }));
  return [...COMMANDS.filter(({ name }) => !written.some((one) => one.name === name)), ...written];
}

export function describeCommand(command: Listed): string {
  const width = Math.max(...COMMANDS.map((each) => usageOf(each).length));
  return `${usageOf(command).padEnd(width)}  ${command.does}`;
}

function help(session: Session): Passage[] {
  return [
    ['Commands:'],
    ...listCommands(session).map((command): Passage => [`  ${describeCommand(command)}`]),
    [`\n${KEYS}`],
  ];
}

/** Undefined if the line is a message, as one that begins with a path is. */
export function readCommand(
  line: string,
  { cadre, snapshot }: Session,
): { command: Command; argument: string } | undefined {
  const [, word, argument = ''] = /^(\/[\p{L}\p{N}_:?-]+)(?:\s+(.*))?$/su.exec(line) ?? [];
  if (!word || cadre.projects.callsCommand(snapshot.self.project, line)) return undefined;
  const command = COMMANDS.find(({ name }) => name === word.toLowerCase());
  if (!command && existsSync(word)) return undefined;
  if (!command)
    throw new CadreError('invalid-input', `${word} is not a command, so nothing was sent. /help lists them.`);
  if (argument && !command.takes) throw new CadreError('invalid-input', `Write ${command.name} with nothing after it.`);
  return { command, argument };
}
