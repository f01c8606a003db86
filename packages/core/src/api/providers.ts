import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import {
  CadreError,
  messageOf,
  type ProviderConfig,
  type ProviderEdit,
  type ProviderPreset,
  type ProviderSummary,
  type ResponseOf,
} from '@cadre/protocol';
import { PRESETS } from '@cadre/providers';
import { installDefault, referenceTo } from '../binding/model.ts';
import { catalogueAt, type Services } from '../host/services.ts';
import { setupBackground } from './setup-background.ts';

type Overview = ResponseOf<'GET /providers'>;

export class ProviderSetup {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async list(): Promise<Overview> {
    this.#services.checkedSettingsAt();
    const catalogue = catalogueAt(this.#services);
    const { providers, routing } = catalogue.config;
    const summaries = await Promise.all(Object.entries(providers).map(([id, config]) => this.#summarise(id, config)));
    const model = await installDefault(catalogue);
    const presets = PRESETS.map((preset) => ({ ...preset, found: this.#isFound(preset) }));
    return { providers: summaries, routing, defaultModel: model ? referenceTo(model) : null, presets };
  }

  save(id: string, edit: ProviderEdit): void {
    const type = edit.type ?? PRESETS.find((preset) => preset.id === edit.preset)?.type;
    this.#services.settingsFiles.saveProvider(id, { ...edit, ...(type && { type }) });
  }

  remove(id: string): void {
    this.#services.settingsFiles.removeProvider(id);
  }

  route(routing: Overview['routing']): void {
    this.#services.settingsFiles.saveRouting(routing);
  }

  /** One small call, on the provider's cheapest model. */
  async test(id: string): Promise<{ ok: boolean; message: string }> {
    if (!Object.hasOwn(this.#services.settingsAt().config.providers, id))
      throw new CadreError('not-found', `There is no provider ${id}.`);
    try {
      const models = (await this.#services.models.list(id)).filter(({ enabled }) => enabled);
      const [model] = models.sort(
        (a, b) => (a.price?.input ?? Number.MAX_VALUE) - (b.price?.input ?? Number.MAX_VALUE),
      );
      if (!model) return { ok: false, message: `${id} has no enabled model. Add one under its models.` };
      await setupBackground(this.#services).ask(
        { system: 'Job: test\nAnswer with the word OK.', input: 'Are you there?' },
        model,
      );
      return { ok: true, message: `${referenceTo(model)} answered.` };
    } catch (error) {
      return { ok: false, message: messageOf(error) };
    }
  }

  async #summarise(id: string, { type, preset, baseUrl, apiKey, enabled }: ProviderConfig): Promise<ProviderSummary> {
    const summary = { id, type, preset: preset ?? null, baseUrl: baseUrl ?? null, hasKey: Boolean(apiKey), enabled };
    try {
      return { ...summary, models: enabled ? await this.#services.models.list(id) : [], problem: null };
    } catch (error) {
      return { ...summary, models: [], problem: messageOf(error) };
    }
  }

  /** Looks only at the environment and the PATH: nothing is started or contacted. */
  #isFound({ command, keyVariable }: ProviderPreset): boolean {
    const { env } = this.#services;
    if (command) return (env.PATH ?? '').split(delimiter).some((folder) => folder && existsSync(join(folder, command)));
    return Boolean(keyVariable && env[keyVariable]);
  }
}
