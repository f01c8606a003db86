import { type Agent, AUTO_MODEL, type Conversation } from '@cadre/protocol';
import type { Equipment, RunActor } from '../agent/run.ts';
import { modelOf, noModelError } from '../binding/bind.ts';
import { fitEffort, requestedEffort } from '../binding/effort.ts';
import { type ModelChoice, referenceTo } from '../binding/model.ts';
import { renewBranchConfig } from '../changes/branch-config.ts';
import { reviveBranch } from '../forge/upkeep.ts';
import type { Actor } from '../requests/actor.ts';
import { requireAgent } from '../requests/roster.ts';
import { notesWith } from '../requests/runs.ts';
import { trustedSettings } from '../requests/trust.ts';
import { tellOfEnd } from '../tools/background.ts';
import { canWrite } from '../tools/offer.ts';
import type { Kit } from '../tools/tool.ts';
import { type Binding, backgroundFor, inheritanceOf, kitFor } from './kit.ts';
import { type Bound, modelFor } from './model.ts';
import { promptFor } from './prompt.ts';
import { ConversationRole, DUTIES } from './role.ts';
import { catalogueAt, type Host } from './services.ts';
import { asCommanded } from './slash-commands.ts';
import { toolsetFor } from './toolset.ts';
import { routeRequest } from './triage.ts';

/** A member inherits its lead's current model, which the user may have changed since the team began. */
async function followingLead({ store, conversation }: Actor): Promise<Conversation> {
  if (conversation.kind !== 'member' || !conversation.parentId) return conversation;
  const { pickedModel } = await store.read.conversations.get(conversation.parentId);
  return pickedModel && pickedModel !== AUTO_MODEL ? { ...conversation, storedModel: pickedModel } : conversation;
}

type Chosen = Binding & { choice: ModelChoice };

async function bind(host: Host, actor: Actor, agent: Agent): Promise<Chosen> {
  const { conversation } = actor;
  const catalogue = catalogueAt(host.services, conversation);
  const routed = conversation.pickedModel === AUTO_MODEL ? await routeRequest(actor, backgroundFor(host, actor)) : null;
  const choice = await modelOf(catalogue, await followingLead(actor), await asCommanded(actor, agent), routed);
  if (!choice) throw await noModelError(catalogue);
  return { choice, requested: requestedEffort(conversation, agent) };
}

/** Notes on the run which model answers, and fixes the install default on its conversation. */
async function recordBinding(
  { id, store, conversation }: Actor,
  { choice, requested }: Chosen,
  notes: Set<string>,
): Promise<Bound> {
  const { model, source } = choice;
  const effort = fitEffort(requested, model.efforts);
  for (const note of choice.notes) notes.add(note);
  await store.write(async (tx) => {
    await tx.runs.update(id, {
      provider: model.provider,
      model: model.id,
      effort,
      notes: await notesWith(tx, id, notes),
    });
    if (source === 'default' && !conversation.storedModel)
      await tx.conversations.update(conversation.id, { storedModel: referenceTo(model) });
  });
  return { model, effort };
}

/** Settles what a run works with: its settings, model, tools, prompt and role. */
export async function equip(
  host: Host,
  actor: RunActor,
  notes: Set<string>,
): Promise<{ kit: Kit; equipment: Equipment }> {
  const { services } = host;
  const { conversation } = actor;
  actor.signal.throwIfAborted();
  await renewBranchConfig(actor, host.targets);
  const settings = await trustedSettings(actor);
  host.slots.concurrency = settings.config.agent.maxParallel;
  const agent = requireAgent(settings, conversation.agentId);
  await reviveBranch(actor, host.targets);
  const binding = await bind(host, actor, agent);

  if (settings.mistake) notes.add(`settings-invalid, so the last good ones apply: ${settings.mistake}`);
  const toolset = await toolsetFor(services, actor, settings, agent, notes);
  const bound = await recordBinding(actor, binding, notes);
  const kit = kitFor(host, actor, settings, binding, notes);
  const rebind = async (): Promise<Bound> => {
    const now = await bind(host, actor, actor.settings().agents.find(({ id }) => id === agent.id) ?? agent);
    kit.inheritance = inheritanceOf(now);
    return recordBinding(actor, now, notes);
  };
  const names = toolset.specs.map(({ name }) => name);
  for (const lost of services.shell.agents.takeLost(conversation.id)) await tellOfEnd(actor, lost);
  if (canWrite(names) || (conversation.branch && conversation.kind !== 'reviewer')) await kit.workspace.writing.open();
  kit.models.expectCall?.(bound.model.provider);
  const { mask } = services.shell.secrets;
  const prompt = promptFor(settings, agent, conversation, DUTIES[conversation.kind], toolset, mask);
  return {
    kit,
    equipment: {
      agent,
      notes,
      mask,
      model: modelFor(host, kit, prompt, bound, rebind),
      tools: toolset.equip(kit),
      role: new ConversationRole({ ...kit, actor }, names, notes),
    },
  };
}

/** For a job that acts for a conversation without running its model. */
export async function equipJob(host: Host, job: Actor): Promise<Kit> {
  const { conversation } = job;
  const settings = await trustedSettings(job);
  const agent = requireAgent(settings, conversation.agentId);
  const isRouted = conversation.pickedModel === AUTO_MODEL;
  const choice = isRouted
    ? undefined
    : await modelOf(catalogueAt(host.services, conversation), conversation, agent, null);
  return kitFor(host, job, settings, { choice, requested: requestedEffort(conversation, agent) }, new Set());
}
