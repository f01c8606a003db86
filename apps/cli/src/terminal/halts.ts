import type { Cadre } from '@cadre/core';
import { BUDGET_NAMES, type Halt, type Wait } from '@cadre/protocol';
import { tell } from './output.ts';

function describeRaise({ name, from, to }: Halt['raises'][number]): string {
  const amount = (value: number): string =>
    name.endsWith('Usd') ? `$${value.toFixed(value < 0.1 ? 4 : 2)}` : value.toLocaleString('en');
  return `the ${BUDGET_NAMES[name]} from ${amount(from)} to ${amount(to)}`;
}

export function describeResuming({ raises }: Halt, command: string): string {
  const raising = raises.length > 0 ? `raises ${raises.map(describeRaise).join(' and ')}, and ` : '';
  return `${command} ${raising}goes on from the same step.`;
}

export function howToResume(halt: Halt): string {
  return describeResuming(halt, `\`cadre resume${halt.raises.length > 0 ? ' --raise' : ''} ${halt.requestId}\``);
}

export function describeWait({ reason, until }: Wait): string {
  return until ? `${reason} Waiting until ${new Date(until).toLocaleTimeString('en-GB')}.` : reason;
}

/** A list shows these as their process left them, as if they were still at work. */
export async function tellOfUnfinished({ requests }: Cadre, cwd: string): Promise<void> {
  for (const { title } of await requests.leftIn(cwd))
    tell(`"${title}" is unfinished, and its process has ended. \`cadre resume\` goes on with it.`, 'yellow');
}
