import { type Agent, AUTO_MODEL, CadreError, type Config, type Conversation, messageOf } from '@cadre/protocol';
import type { Models } from '@cadre/providers';
import { type Catalogue, chooseModel, type ModelChoice } from './model.ts';

export function catalogueOf(config: Config, models: Models): Catalogue {
  return {
    config,
    list: (provider) => models.list(provider),
    describe: (provider, id) => models.describe(provider, id),
  };
}

/** The conversation's model. `routed` stands in for a pick of `auto`. */
export function modelOf(
  catalogue: Catalogue,
  conversation: Conversation,
  agent: Agent,
  routed: string | null,
): Promise<ModelChoice | undefined> {
  const picked = conversation.pickedModel === AUTO_MODEL ? routed : conversation.pickedModel;
  return chooseModel(catalogue, { picked, own: agent.model, stored: conversation.storedModel });
}

/** Names the providers whose models could not be listed, which is the usual reason for having none. */
export async function noModelError({ config, list }: Catalogue): Promise<CadreError> {
  const enabled = Object.keys(config.providers).filter((id) => config.providers[id]?.enabled);
  const problems = await Promise.all(enabled.map((id) => list(id).then(() => '', messageOf)));
  const cure = 'Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or add a provider in the web app or in config.yaml.';
  return new CadreError('no-model-configured', `No model configured. ${problems.filter(Boolean).join(' ') || cure}`);
}
