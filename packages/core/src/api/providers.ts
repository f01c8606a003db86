import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CadreError,
  discoversModels,
  keyVariableIn,
  type ModelEdit,
  type ModelInfo,
  messageOf,
  type ProviderConfig,
  type ProviderEdit,
  type ProviderPreset,
  type ProviderSummary,
  type ResponseOf,
  splitModel,
} from '@cadre/protocol';
import { PRESETS } from '@cadre/providers';
import { findModel, installDefault, referenceTo } from '../binding/model.ts';
import { catalogueAt, type Services } from '../host/services.ts';
import { setupBackground } from './setup-background.ts';

type Overview = ResponseOf<'GET /providers'>;
type Listed = Pick<ProviderSummary, 'models' | 'problem' | 'isListing'>;

const GLANCE_MS = 700;
const NO_MODELS: Listed = { models: [], problem: null, isListing: false };

export class ProviderSetup {
  readonly #services: Services;
  /** The providers that have been slow to list their models, until they have done so. */
  readonly #slow = new Set<string>();

  constructor(services: Services) {
    this.#services = services;
  }

  list(): Promise<Overview> {
    return this.#overview((id) => this.#listed(id));
  }

  /** As `list`, for a screen: a slow provider is waited for briefly, once, and then shown as still listing. */
  glance(): Promise<Overview> {
    return this.#overview(async (id) => {
      const listed = this.#listed(id).finally(() => this.#slow.delete(id));
      const inTime = await Promise.race([listed, sleep(this.#slow.has(id) ? 0 : GLANCE_MS, undefined, { ref: false })]);
      if (!inTime) this.#slow.add(id);
      return inTime ?? { ...NO_MODELS, isListing: true };
    });
  }

  save(id: string, edit: ProviderEdit): void {
    const type = edit.type ?? PRESETS.find((preset) => preset.id === edit.preset)?.type;
    // It may have been removed in another tab.
    if (!type) this.#require(id);
    this.#services.settingsFiles.saveProvider(id, { ...edit, ...(type && { type }) });
  }

  remove(id: string): void {
    this.#services.settingsFiles.removeProvider(id);
  }

  saveModel(id: string, edit: ModelEdit): void {
    this.#services.settingsFiles.saveModel(id, edit);
  }

  removeModel(id: string, model: string): void {
    this.#services.settingsFiles.removeModel(id, model);
  }

  route(routing: Overview['routing']): void {
    this.#services.settingsFiles.saveRouting(routing);
  }

  /** One small call, on the model that the provider would be used with. A key may be refused others. */
  async test(id: string, signal?: AbortSignal): Promise<{ ok: boolean; message: string }> {
    this.#require(id);
    try {
      const models = (await this.#services.models.list(id)).filter(({ enabled }) => enabled);
      const catalogue = catalogueAt(this.#services);
      const { standard } = catalogue.config.routing.tiers;
      const routed = splitModel(standard ?? '').provider === id ? await findModel(catalogue, standard) : undefined;
      const model = routed ?? models[0];
      if (!model) return { ok: false, message: `Provider "${id}" has no model that is switched on. Add one.` };
      await setupBackground(this.#services, signal).ask(
        { system: 'Job: test\nAnswer with the word OK.', input: 'Are you there?' },
        model,
      );
      return { ok: true, message: `${referenceTo(model)} answered.${estimateOf(model)}` };
    } catch (error) {
      return { ok: false, message: messageOf(error) };
    }
  }

  #require(id: string): void {
    const { providers } = this.#services.settingsAt().config;
    if (!Object.hasOwn(providers, id)) throw new CadreError('not-found', `There is no provider ${id}.`);
  }

  async #overview(look: (id: string) => Promise<Listed>): Promise<Overview> {
    this.#services.checkedSettingsAt();
    const catalogue = catalogueAt(this.#services);
    const { routing } = catalogue.config;
    const providers = await Promise.all(
      Object.entries(catalogue.config.providers).map(async ([id, config]) => ({
        ...settingsOf(id, config),
        ...(config.enabled ? await look(id) : NO_MODELS),
        lastTrouble: this.#services.models.troubleOf?.(id) ?? null,
      })),
    );
    const list = async (provider: string): Promise<ModelInfo[]> =>
      providers.find(({ id }) => id === provider)?.models ?? [];
    const model = await installDefault({ ...catalogue, list });
    const presets = PRESETS.map((usual) => {
      const preset = {
        ...usual,
        keyVariable: usual.keyVariable && keyVariableIn(this.#services.env, usual.keyVariable),
      };
      return { ...preset, found: this.#isFound(preset) };
    });
    return { providers, routing, defaultModel: model ? referenceTo(model) : null, presets };
  }

  #listed(id: string): Promise<Listed> {
    return this.#services.models.list(id).then(
      (models) => ({ ...NO_MODELS, models }),
      (error) => ({ ...NO_MODELS, problem: messageOf(error) }),
    );
  }

  /** Looks only at the environment and the PATH: nothing is started or contacted. */
  #isFound({ command, keyVariable }: ProviderPreset): boolean {
    const { env } = this.#services;
    if (command) return (env.PATH ?? '').split(delimiter).some((folder) => folder && existsSync(join(folder, command)));
    return Boolean(keyVariable && env[keyVariable]);
  }
}

function estimateOf({ price }: ModelInfo): string {
  if (!price?.isEstimate) return '';
  return ` Its price is not known, so it is charged at an estimated $${price.input} in and $${price.output} out per million tokens until you state it.`;
}

function settingsOf(id: string, config: ProviderConfig): Omit<ProviderSummary, keyof Listed | 'lastTrouble'> {
  const { type, preset = null, baseUrl = null, apiKey, enabled, maxConcurrent, models = [] } = config;
  const { region = null, project = null, headers = {} } = config;
  const connection = { baseUrl, region, project, hasKey: Boolean(apiKey), headerNames: Object.keys(headers) };
  return {
    id,
    type,
    preset,
    ...connection,
    enabled,
    maxConcurrent,
    discovers: discoversModels(config),
    stated: models,
  };
}
