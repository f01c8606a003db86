import { type Agent, AUTO_MODEL, type Conversation } from '@cadre/protocol';
import type { Equipment, RunActor } from '../agent/run.ts';
import { modelOf, noModelError } from '../binding/bind.ts';
import { fitEffort, requestedEffort } from '../binding/effort.ts';
import { type ModelChoice, referenceTo } from '../binding/model.ts';
import type { Actor } from '../requests/actor.ts';
import { requireAgent } from '../requests/roster.ts';
import { trustedSettings } from '../requests/trust.ts';
import { tellOfEnd } from '../tools/background.ts';
import { canWrite } from '../tools/offer.ts';
import type { Kit } from '../tools/tool.ts';
import { type Binding, backgroundFor, kitFor } from './kit.ts';
import { modelFor } from './model.ts';
import { promptFor } from './prompt.ts';
import { ConversationRole, DUTIES } from './role.ts';
import { catalogueAt, type Host } from './services.ts';
import { toolsetFor } from './toolset.ts';
import { routeRequest } from './triage.ts';

/** A member inherits its lead's current model, which the user may have changed since the team began. */
async function followingLead({ store, conversation }: Actor): Promise<Conversation> {
  if (conversation.kind !== 'member' || !conversation.parentId) return conversation;
  const { pickedModel } = await store.read.conversations.get(conversation.parentId);
  return pickedModel && pickedModel !== AUTO_MODEL ? { ...conversation, storedModel: pickedModel } : conversation;
}

async function bind(host: Host, actor: Actor, agent: Agent): Promise<Binding & { choice: ModelChoice }> {
  const { conversation } = actor;
  const catalogue = catalogueAt(host.services, conversation);
  const routed = conversation.pickedModel === AUTO_MODEL ? await routeRequest(actor, backgroundFor(host, actor)) : null;
  const choice = await modelOf(catalogue, await followingLead(actor), agent, routed);
  if (!choice) throw await noModelError(catalogue);
  return { choice, requested: requestedEffort(conversation, agent) };
}

/** Settles what a run works with: its settings, model, tools, prompt and role. */
export async function equip(
  host: Host,
  actor: RunActor,
  notes: Set<string>,
): Promise<{ kit: Kit; equipment: Equipment }> {
  const { services } = host;
  const { conversation, store } = actor;
  actor.signal.throwIfAborted();
  const settings = await trustedSettings(actor);
  host.slots.concurrency = settings.config.agent.maxParallel;
  const agent = requireAgent(settings, conversation.agentId);
  const binding = await bind(host, actor, agent);
  const { model, source } = binding.choice;
  const effort = fitEffort(binding.requested, model.efforts);

  for (const note of binding.choice.notes) notes.add(note);
  if (settings.mistake) notes.add(`settings-invalid, so the last good ones apply: ${settings.mistake}`);
  const toolset = await toolsetFor(services, conversation, settings, agent, notes);
  await store.write(async (tx) => {
    const earlier = (await tx.runs.get(actor.id)).notes;
    await tx.runs.update(actor.id, {
      provider: model.provider,
      model: model.id,
      effort,
      notes: [...new Set([...earlier, ...notes])],
    });
    if (source === 'default' && !conversation.storedModel)
      await tx.conversations.update(conversation.id, { storedModel: referenceTo(model) });
  });

  const kit = kitFor(host, actor, settings, binding, notes);
  const names = toolset.specs.map(({ name }) => name);
  for (const lost of services.shell.agents.takeLost(conversation.id)) await tellOfEnd(actor, lost);
  if (canWrite(names)) await kit.workspace.writing.open();
  const { mask } = services.shell.secrets;
  const prompt = promptFor(settings, agent, DUTIES[conversation.kind], toolset, mask);
  return {
    kit,
    equipment: {
      agent,
      notes,
      mask,
      model: modelFor(host, kit, { model, effort, prompt }),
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
