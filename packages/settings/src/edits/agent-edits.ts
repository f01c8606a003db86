import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Agent, type AgentEdit, CadreError } from '@cadre/protocol';
import { agentSchema, foldId, ID_RULE, isAgentId, parseAgent } from '../agents/agent-file.ts';
import { Findings } from '../files/findings.ts';
import { quote, suggest } from '../files/nearest.ts';
import { isInside } from '../files/paths.ts';
import { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import { defaultAgentFiles } from '../roster.ts';
import { assertStaysIn, placeAtomically } from './write-file.ts';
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
  const existing = around.agents.find((agent) => foldId(agent.id) === foldId(id));
  if (existing && template) {
    throw new CadreError('conflict', `There already is an agent ${quote(existing.id)}. Choose another id.`);
  }
  const inProject = project !== undefined && existing !== undefined && isProjects(existing, places);
  const folder = join(inProject ? join(project, '.cadre') : places.home, 'agents');
  const draft = existing ? draftOf(existing, folder) : newDraft(id.trim().normalize(), template, folder, around);
  const { tools, ...fields } = edit;
  draft.patch([], { ...fields, tools: tools ? undefined : tools });
  if (tools) draft.setList(['tools'], tools, (old, tool) => old === tool);
  draft.check(agentSchema());

  if (inProject) assertStaysIn(project, draft.file);
  else if (!existsSync(folder)) keepDefaultRoster(folder, places);
  draft.save(agentSchema());
  const saved = parseAgent(draft.file, draft.text(), inProject ? 'project' : 'home', new Findings());
  if (!saved) throw new CadreError('internal', `${draft.file} was saved but cannot be read back.`);
  return saved;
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
