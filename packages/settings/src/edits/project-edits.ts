import { join } from 'node:path';
import { CadreError, type Config, isRecord } from '@cadre/protocol';
import type { HomeConfig } from '../config/home-config.ts';
import { projectConfigSchema } from '../config/schema.ts';
import type { EnclosingGate } from '../enclosing-gate.ts';
import { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import { Project } from '../project.ts';
import { assertStaysIn } from './write-file.ts';
import { YamlDraft } from './yaml-draft.ts';

const GATE = ['agent', 'verifyCommands'];

/** A shell line for the check at this place, which may be the one after the last. Null removes the check. */
export type GateEdit = [index: number, line: string | null];

export function projectDraft(project: string, places: Places): YamlDraft {
  const sources = new Sources();
  if (sources.kind(project) !== 'folder') throw new CadreError('not-found', `There is no folder ${project}.`);
  const { cadreFolder } = new Project(project, undefined, places, sources);
  if (!cadreFolder) {
    const cure = `Edit ${join(places.home, 'config.yaml')} if this should hold for every project.`;
    throw new CadreError(
      'invalid-input',
      `${project} can have no settings of its own: its .cadre is Cadre's home. ${cure}`,
    );
  }
  const file = sources.yamlPath(cadreFolder, 'config');
  sources.findings.throwMistakes('invalid-config');
  assertStaysIn(project, file);
  return new YamlDraft(file);
}

/** A check keeps its name and options. A project's own gate replaces the one `above` it or the home's, so it begins as a copy of that. */
export function editGate(draft: YamlDraft, edits: GateEdit[], home: HomeConfig, above?: EnclosingGate): void {
  if (!draft.get(GATE)) {
    const checks = [new YamlDraft((above ?? home.layer).file).get(GATE) ?? []].flat();
    draft.set(GATE, above ? checks.map(withoutPaths) : checks);
    if (above) draft.set(['agent', 'verifyCwd'], above.content.agent?.verifyCwd);
  }
  for (const [index, line] of edits) {
    const path = [...GATE, index];
    if (line === null) draft.remove(path);
    else if (isRecord(draft.get(path))) draft.patch(path, { command: line, args: null });
    else draft.set(path, line);
  }
  draft.save(projectConfigSchema());
}

function withoutPaths(check: unknown): unknown {
  return isRecord(check) ? Object.fromEntries(Object.entries(check).filter(([key]) => key !== 'paths')) : check;
}

export function saveLanding(draft: YamlDraft, landing: Config['agent']['landing']): void {
  draft.set(['agent', 'landing'], landing);
  draft.save(projectConfigSchema());
}

export function saveReviewers(draft: YamlDraft, reviewers: string[]): void {
  draft.set(['agent', 'reviewers'], reviewers);
  draft.save(projectConfigSchema());
}
