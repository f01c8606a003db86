import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Agent, type AgentEdit, CadreError } from '@cadre/protocol';
import { agentSchema, foldId, ID_RULE, isAgentId, parseAgent } from '../agents/agent-file.ts';
import { Findings } from '../files/findings.ts';
import { quote, suggest } from '../files/nearest.ts';
import { isInside } from '../files/paths.ts';
import { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import { defaultAgentFiles } from '../roster.ts';
import { assertStaysIn, placeAtomically, removeFile } from './write-file.ts';
import { YamlDraft } from './yaml-draft.ts';

interface Surroundings {
  places: Places;
  project: string | undefined;
  agents: Agent[];
  templates(): Agent[];
}

export function saveAgent(
  id: string,
  { template, ...edit }: AgentEdit & { template?: string },
  around: Surroundings,
): Agent {
  const { places, project } = around;
  const existing = findAgent(id, around);
  if (existing && template) {
    throw new CadreError('conflict', `There already is an agent ${quote(existing.id)}. Choose another id.`);
  }
  const inProject = project !== undefined && existing !== undefined && isProjects(existing, places);
  const folder = join(inProject ? join(project, '.cadre') : places.home, 'agents');
  const draft = existing ? draftOf(existing, folder) : newDraft(id.trim().normalize(), template, folder, around);
  for (const [key, value] of Object.entries(edit)) {
    if (Array.isArray(value)) draft.setList([key], value, (old, tool) => old === tool);
    else draft.patch([], { [key]: value });
  }
  draft.check(agentSchema());

  if (inProject) assertStaysIn(project, draft.file);
  else if (!existsSync(folder)) keepDefaultRoster(folder, places);
  draft.save(agentSchema());
  const saved = parseAgent(draft.file, draft.text(), inProject ? 'project' : 'home', new Findings());
  if (!saved) throw new CadreError('internal', `${draft.file} was saved but cannot be read back.`);
  return saved;
}

/** Removes its file. An agent that this file stood in for comes back. */
export function removeAgent(id: string, around: Omit<Surroundings, 'templates'>): void {
  const { places, project, agents } = around;
  const agent = findAgent(id, around);
  if (!agent) throw new CadreError('not-found', `There is no agent ${quote(id)}.`);
  const { name, origin, file } = agent;
  if (origin === 'claude') {
    throw new CadreError('invalid-input', `${name} is Claude Code’s. Switch it off, or delete ${file} yourself.`);
  }
  const colleagues = agents.filter(({ tier, enabled }) => enabled && tier !== 'specialist');
  if (origin !== 'project' && colleagues.length === 1 && colleagues[0] === agent) {
    throw new CadreError('conflict', `${name} is the only colleague that you can write to. Add another first.`);
  }
  const folder = join(places.home, 'agents');
  if (origin === 'project' && project) assertStaysIn(project, dirname(file));
  if (origin === 'shipped') keepDefaultRoster(folder, places);
  removeFile(origin === 'shipped' ? join(folder, basename(file)) : file);
}

function findAgent(id: string, { agents }: Pick<Surroundings, 'agents'>): Agent | undefined {
  return agents.find((agent) => foldId(agent.id) === foldId(id));
}

function isProjects({ origin, file }: Agent, places: Places): boolean {
  return origin === 'project' || (origin === 'claude' && !isInside(join(places.userHome, '.claude'), file));
}

/** Shipped files and Claude Code's are never written: the edit goes to a copy, which then stands in for them. */
function draftOf({ id, origin, file, ...fields }: Agent, folder: string): YamlDraft {
  if (origin === 'home' || origin === 'project') return new YamlDraft(file);
  const copy = new Sources().yamlPath(folder, id);
  if (origin === 'shipped') return new YamlDraft(copy, file);
  const draft = new YamlDraft(copy);
  draft.patch([], fields);
  return draft;
}

function newDraft(id: string, template: string | undefined, folder: string, around: Surroundings): YamlDraft {
  if (!isAgentId(id)) throw new CadreError('invalid-input', `${quote(id)} cannot be an agent's id. ${ID_RULE}`);
  const file = new Sources().yamlPath(folder, id);
  if (!template) return new YamlDraft(file);
  const templates = around.templates();
  const found = templates.find((one) => one.id === foldId(template));
  if (found) return new YamlDraft(file, found.file);
  const ids = templates.map((one) => one.id);
  throw new CadreError('not-found', `There is no template ${quote(template)}. ${suggest(template, ids)}`);
}

/** An `agents/` folder ends the default roster, so it appears with that roster already in it. */
function keepDefaultRoster(folder: string, places: Places): void {
  placeAtomically(folder, (draft) => {
    mkdirSync(draft);
    // Not copied, since an installed file may be read-only.
    for (const file of defaultAgentFiles(places))
      writeFileSync(join(draft, basename(file)), readFileSync(file), { flush: true });
  });
}
