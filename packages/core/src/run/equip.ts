import { AUTO_MODEL, type Conversation } from '@cadre/protocol';
import { catalogueAt, modelOf, noModelError } from '../binding/bind.ts';
import { fitEffort, requestedEffort } from '../binding/effort.ts';
import { referenceTo } from '../binding/model.ts';
import { routeRequest } from '../jobs/triage.ts';
import type { Workbench } from '../landing/workbench.ts';
import { requireAgent } from '../router/roster.ts';
import { trustedSettings } from '../safety/trust.ts';
import { canWrite } from '../tools/offer.ts';
import { offeredTools } from '../tools/registry.ts';
import type { ActiveRun, RunHandle } from './active-run.ts';
import { Answers } from './answers.ts';
import { promptFor } from './prompt.ts';
import { Transcript } from './transcript.ts';

/** A member inherits its lead's current model, which the user may have changed since the team began. */
async function followingLead({ services, conversation }: RunHandle): Promise<Conversation> {
  if (conversation.kind !== 'member' || !conversation.parentId) return conversation;
  const { pickedModel } = await services.store.read.conversations.get(conversation.parentId);
  return pickedModel && pickedModel !== AUTO_MODEL ? { ...conversation, storedModel: pickedModel } : conversation;
}

/** Settles what a run works with: its settings, model, tools, prompt and place. */
export async function equip(handle: RunHandle, workbench: Workbench): Promise<ActiveRun> {
  const { services, site, conversation, signal } = handle;
  signal.throwIfAborted();
  const settings = await trustedSettings(handle);
  site.slots.limit = settings.config.agent.maxParallel;
  const agent = requireAgent(settings, conversation.agentId);

  const catalogue = catalogueAt(services, conversation);
  const routed = conversation.pickedModel === AUTO_MODEL ? await routeRequest(handle) : null;
  const choice = await modelOf(catalogue, await followingLead(handle), agent, routed);
  if (!choice) throw await noModelError(catalogue);
  const { model } = choice;
  const effort = fitEffort(requestedEffort(conversation, agent), model.efforts);

  const notes = new Set(choice.notes);
  if (settings.mistake) notes.add(`settings-invalid, so the last good ones apply: ${settings.mistake}`);
  const tools = await offeredTools(handle, settings, agent, notes);
  await services.store.write(async (tx) => {
    await tx.runs.update(handle.id, {
      provider: model.provider,
      model: model.id,
      effort,
      notes: [...new Set([...(await tx.runs.get(handle.id)).notes, ...notes])],
    });
    if (choice.source === 'default' && !conversation.storedModel) {
      await tx.conversations.update(conversation.id, { storedModel: referenceTo(model) });
    }
  });

  await workbench.open(settings, canWrite([...tools.keys()]));
  const transcript = await Transcript.load(services.store.read, conversation.id);
  const prompt = promptFor(settings, agent, conversation, tools);
  const said = transcript.saidIn(handle.id);
  const told = said.filter((entry) => entry.kind === 'message');
  const answers = new Answers();
  for (const entry of said) answers.add(entry);
  return Object.assign(handle, {
    told,
    answers,
    settings,
    agent,
    model,
    effort,
    tools,
    prompt,
    transcript,
    workbench,
    notes,
  });
}
