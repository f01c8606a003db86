import { existsSync } from 'node:fs';
import { CadreError } from '@cadre/protocol';
import { KEYS } from '../../help.ts';
import type { Passage } from '../passage.ts';
import { BRANCH_COMMANDS } from './branches.ts';
import type { Command } from './command.ts';
import { CONVERSATION_COMMANDS } from './conversation.ts';
import { MESSAGE_COMMANDS } from './messages.ts';
import { WORK_COMMANDS } from './work.ts';

export const COMMANDS: Command[] = [
  ...MESSAGE_COMMANDS,
  ...WORK_COMMANDS,
  ...BRANCH_COMMANDS,
  ...CONVERSATION_COMMANDS,
  { name: '/help', does: 'List the commands and the keys', run: ({ show }) => show(help()) },
  { name: '/exit', does: 'Leave; unfinished work is kept', run: ({ leave }) => leave() },
];

const usageOf = ({ name, takes }: Command): string => (takes ? `${name} ${takes}` : name);

export function describeCommand(command: Command): string {
  const width = Math.max(...COMMANDS.map((each) => usageOf(each).length));
  return `${usageOf(command).padEnd(width)}  ${command.does}`;
}

function help(): Passage[] {
  return [['Commands:'], ...COMMANDS.map((command): Passage => [`  ${describeCommand(command)}`]), [`\n${KEYS}`]];
}

/** Undefined if the line is a message, as one that begins with a path is. */
export function readCommand(line: string): { command: Command; argument: string } | undefined {
  const [, word, argument = ''] = /^(\/[\p{L}\p{N}_:?-]+)(?:\s+(.*))?$/su.exec(line) ?? [];
  if (!word) return undefined;
  const command = COMMANDS.find(({ name }) => name === word.toLowerCase());
  if (!command && existsSync(word)) return undefined;
  if (!command)
    throw new CadreError('invalid-input', `${word} is not a command, so nothing was sent. /help lists them.`);
  if (argument && !command.takes) throw new CadreError('invalid-input', `Write ${command.name} with nothing after it.`);
  return { command, argument };
}
