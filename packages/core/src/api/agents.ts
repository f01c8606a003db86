import { type Agent, type AgentEdit, CadreError, type ResponseOf } from '@cadre/protocol';
import * as z from 'zod';
import { locateIfGiven } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { findNamed } from '../requests/roster.ts';
import { OPEN_RUN } from '../requests/states.ts';
import { setupBackground } from './setup-background.ts';

const DRAFT = `Job: draft
Write an AI agent for a software project from the user's description. "id" is a short lower-case slug. "role" is the one line by which \
other agents choose it. "systemPrompt" tells it, in the second person and under 150 words, how to do its craft well and what to report. \
Answer with JSON only: {"id": "", "name": "", "role": "", "systemPrompt": ""}`;

export class Agents {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  roster(cwd?: string): Agent[] {
    return this.#services.checkedSettingsAt(locateIfGiven(this.#services, cwd)).agents;
  }

  templates(): Agent[] {
    return this.#services.settingsFiles.templates();
  }

  save(id: string, edit: AgentEdit & { template?: string }, cwd?: string): Agent {
    const location = locateIfGiven(this.#services, cwd);
    return this.#services.settingsFiles.saveAgent(id, edit, location?.project, location?.checkout);
  }

  async remove(id: string, cwd?: string): Promise<void> {
    const { store, settingsFiles } = this.#services;
    const location = locateIfGiven(this.#services, cwd);
    const agent = findNamed(this.roster(cwd), id, (each) => each.id);
    const busy = (await store.read.runs.all({ status: OPEN_RUN })).map(({ conversationId }) => conversationId);
    const project = agent?.origin === 'project' ? location?.project : undefined;
    if (agent && (await store.read.conversations.count({ id: busy, agentId: agent.id, project })) > 0)
      throw new CadreError('conflict', `${agent.name} is at work. Stop it, or let it finish, before you delete it.`);
    settingsFiles.removeAgent(id, location?.project, location?.checkout);
  }

  async draft(description: string): Promise<ResponseOf<'POST /agents/draft'>> {
    const Draft = z.object({ id: z.string(), name: z.string(), role: z.string(), systemPrompt: z.string() });
    const prompt = { system: DRAFT, input: description, jsonSchema: z.toJSONSchema(Draft) };
    const { data } = Draft.safeParse(await setupBackground(this.#services).askForJson(prompt));
    if (!data) throw new CadreError('provider-error', 'The model’s draft was incomplete. Try again.');
    return data;
  }
}
