import { type Config, discoversModels, type ModelInfo, type NoteCode, splitModel } from '@cadre/protocol';

/** Where models are looked up. Listing may mean asking a provider, so it is done only for those that a choice reaches. */
export interface Catalogue {
  config: Pick<Config, 'providers' | 'routing'>;
  list(provider: string): Promise<ModelInfo[]>;
  describe(provider: string, id: string): Promise<ModelInfo>;
}

export interface Wishes {
  /** The user's choice for the conversation, or the proposal's for a member. */
  picked: string | null;
  /** The agent's own. */
  own: string | undefined;
  /** Inherited from the delegating turn, or fixed at the first run. */
  stored: string | null;
}

export interface ModelChoice {
  model: ModelInfo;
  source: keyof Wishes | 'default';
  notes: string[];
}

export function referenceTo(model: ModelInfo): string {
  return `${model.provider}/${model.id}`;
}

async function enabledModels(catalogue: Catalogue, provider: string): Promise<ModelInfo[]> {
  if (!catalogue.config.providers[provider]?.enabled) return [];
  const models = await catalogue.list(provider).catch(() => []);
  return models.filter(({ enabled }) => enabled);
}

export async function findModel(
  catalogue: Catalogue,
  reference: string | null | undefined,
): Promise<ModelInfo | undefined> {
  const { provider, model: id } = splitModel(reference ?? '');
  const config = catalogue.config.providers[provider];
  if (!id || !config?.enabled) return undefined;
  const listed = (await enabledModels(catalogue, provider)).find((model) => model.id === id);
  const isSwitchedOff = config.models?.some((model) => model.id === id && !model.enabled);
  if (listed || isSwitchedOff || !discoversModels(config)) return listed;
  // A server takes aliases that it does not list, and some list nothing: its answer to the call decides.
  return catalogue.describe(provider, id);
}

/** The `standard` tier, then the default provider's models, then each other provider's, in the order configured. */
async function* defaults(catalogue: Catalogue): AsyncGenerator<ModelInfo | undefined> {
  const { routing, providers } = catalogue.config;
  yield findModel(catalogue, routing.tiers.standard);
  for (const provider of new Set([routing.defaultProvider ?? '', ...Object.keys(providers)])) {
    yield (await enabledModels(catalogue, provider))[0];
  }
}

export async function installDefault(catalogue: Catalogue): Promise<ModelInfo | undefined> {
  for await (const model of defaults(catalogue)) if (model) return model;
  return undefined;
}

export async function backgroundModel(
  catalogue: Catalogue,
  canIsolate: (provider: string) => Promise<boolean>,
): Promise<ModelInfo | undefined> {
  const quick = await findModel(catalogue, catalogue.config.routing.tiers.quick);
  if (quick && (await canIsolate(quick.provider))) return quick;
  for await (const model of defaults(catalogue)) if (model && (await canIsolate(model.provider))) return model;
  return undefined;
}

/** A bare name, such as `sonnet`, never leads to another provider than the one that would be used anyway. */
async function findInFamily(catalogue: Catalogue, name: string, stored: string | null): Promise<ModelInfo | undefined> {
  const inherited = (await findModel(catalogue, stored)) ?? (await installDefault(catalogue));
  if (!inherited) return undefined;
  const models = [inherited, ...(await enabledModels(catalogue, inherited.provider))];
  return models.find(({ id }) => id === name) ?? models.find(({ id }) => id.toLowerCase().includes(name.toLowerCase()));
}

const UNAVAILABLE: Record<keyof Wishes, NoteCode> = {
  picked: 'picked-model-unavailable',
  own: 'agent-binding-unavailable',
  stored: 'stored-model-unavailable',
};

/** The first wish that can be met, else the install default, with a note for each wish that could not. */
export async function chooseModel(catalogue: Catalogue, wishes: Wishes): Promise<ModelChoice | undefined> {
  const notes: string[] = [];
  for (const source of ['picked', 'own', 'stored'] as const) {
    const wish = wishes[source];
    if (!wish) continue;
    const model = await (wish.includes('/')
      ? findModel(catalogue, wish)
      : findInFamily(catalogue, wish, wishes.stored));
    if (model) return { model, source, notes };
    notes.push(UNAVAILABLE[source]);
  }
  const model = await installDefault(catalogue);
  return model && { model, source: 'default', notes };
}

/** What a team's members inherit: the lead's model, or under automatic routing the `standard` tier. */
export function modelForMembers(lead: string | null, isRouted: boolean, { tiers }: Config['routing']): string | null {
  return isRouted ? (tiers.standard ?? null) : lead;
}
