import { join, relative } from 'node:path';
import { denyMatcher } from '@cadre/workspace';
import type { Context } from '../agent/parts.ts';
import type { Step } from '../agent/transcript.ts';
import { listed } from '../base/text.ts';
import type { Kit } from '../tools/tool.ts';

const SECTION = 'instructions:';
/** So a summary carries the instructions for the work at hand, and the others come again when their files do. */
const RECENT_REPLIES = 3;

/** Those that the latest replies to touch any file have read or changed. */
function recentFiles(steps: readonly Step[]): Set<string> {
  const byReply: string[][] = [];
  for (let at = steps.length - 1; at >= 0 && byReply.length < RECENT_REPLIES; at -= 1) {
    const step = steps[at];
    const files = step?.reply
      ? [...step.results.values()].flatMap(({ seen, changed }) => changed ?? seen?.path ?? [])
      : [];
    if (files.length > 0) byReply.push(files);
  }
  return new Set(byReply.flat());
}

/** The subfolders' instructions and the rules for the files that an agent works on, less those that it has been `told`. */
export async function instructionsDue(
  { actor, settings, machine }: Kit,
  steps: readonly Step[],
  told: Context,
): Promise<Context> {
  const due = new Map<string, string>();
  for (const file of recentFiles(steps)) {
    for (const { name, text, only } of settings.instructionsAround(file)) {
      const [section, masked] = [SECTION + name, machine.shell.secrets.mask(text)];
      if (due.has(section) || told[section] === masked) continue;
      const path = only && relative(only.folder, join(actor.conversation.project, file));
      if (!only || !path || (await denyMatcher(only.globs))(path)) due.set(section, masked);
    }
  }
  return Object.fromEntries(due);
}

export function describeDue(due: Context): string {
  const names = Object.keys(due).map((section) => section.slice(SECTION.length));
  return names.length > 0 ? `The project's instructions for these files apply too: ${listed(names)}.` : '';
}
