import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { CadreError } from '@cadre/protocol';
import type { Call } from '../agent/parts.ts';
import type { Workspace } from '../changes/workspace.ts';

/** A line that does nothing but go to a folder is meant to last. */
const ONLY_CD = /^cd +(?:"([^"$`]+)"|'([^']+)'|([^\s;&|$`~*-][^\s;&|$`*]*))(?: *(?:&&|;) *(?:pwd|export [^;&|\n]*))*$/;

/** A folder of the project, as a path from its top. */
async function folderAt(workspace: Workspace, from: string, path: string): Promise<string | undefined> {
  const { relative, source } = (await workspace.files()).locate(isAbsolute(path) ? path : join(from, path), 'read');
  return !isAbsolute(relative) && statSync(source, { throwIfNoEntry: false })?.isDirectory() ? relative : undefined;
}

/** Where a command starts: at `cwd`, or where an earlier `cd` led if that is still there. */
export async function startingFolder(workspace: Workspace, cwd: string | undefined, call: Call): Promise<string> {
  const wanted = cwd || call.earlier().findLast(({ folder }) => folder)?.folder;
  const folder = wanted ? await folderAt(workspace, '.', wanted) : '.';
  if (!folder && cwd) throw new CadreError('invalid-input', `${cwd} is no folder of the project.`);
  return folder ?? '.';
}

/** Where later commands start after this line, if it has moved them. */
export async function folderAfter(workspace: Workspace, from: string, line: string): Promise<string | undefined> {
  const path = ONLY_CD.exec(line)?.slice(1).find(Boolean);
  return path && folderAt(workspace, from, path).catch(() => undefined);
}
