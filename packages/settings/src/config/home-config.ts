import { join } from 'node:path';
import { type Config, splitModel } from '@cadre/protocol';
import { expandTilde } from '../files/paths.ts';
import { Sources } from '../files/sources.ts';
import { labelOf, type Path } from '../files/validate.ts';
import type { Places } from '../places.ts';
import { resolveAutomations } from './automations.ts';
import { resolveForges } from './forges.ts';
import { type Layer, overlay, readLayer } from './layers.ts';
import { resolveAddress, resolveService } from './notify.ts';
import { providersSchema } from './provider-schema.ts';
import { impliedProviders, resolveProvider, secretsOf } from './providers.ts';
import { type ConfigFile, homeConfigSchema } from './schema.ts';
import { expand, mapValues } from './variables.ts';
import { resolveWorkers } from './workers.ts';

/** The part of the settings that is the same in every project. */
export interface HomeConfig {
  /** Its MCP servers still hold their variables, since one of those is the project's folder. */
  config: Config;
  layer: Layer<ConfigFile>;
  secrets: string[];
  sources: Sources;
}

export function readHomeConfig(places: Places, env: NodeJS.ProcessEnv): HomeConfig {
  const sources = new Sources();
  const shipped = readLayer(join(places.shipped, 'default.yaml'), homeConfigSchema, sources);
  if (!sources.kind(shipped.file)) sources.findings.mistake(shipped.file, 'This file is missing. Install Cadre again.');
  sources.findings.throwMistakes('invalid-config');

  const layer = readLayer(sources.yamlPath(places.home, 'config'), homeConfigSchema, sources);
  const warn = (path: Path, message: string): void =>
    sources.findings.warn(layer.placeOf(path), `${labelOf(path)} ${message}`);
  const entries = layer.content.providers ?? providersSchema().parse(impliedProviders(env), { jitless: true });
  const providers = mapValues(entries, (entry, id) =>
    resolveProvider(entry, { places, env, sources, warn: (message) => warn(['providers', id], message) }),
  );

  // The shipped file states every value that has a default.
  const defaults = overlay({ routing: { tiers: {} }, hooks: [], mcpServers: {} }, shipped.content) as unknown as Config;
  const merged = overlay(defaults, layer.content);
  const allowWrite = merged.security.allowWrite.map((path, index) => {
    const onUnset = (name: string): void => warn(['security', 'allowWrite', index], `names ${name}, which is not set.`);
    return expandTilde(expand(path, env, onUnset), places.userHome);
  });
  const forges = resolveForges(layer.content.forges ?? {}, { places, env, sources }, warn);
  const automations = resolveAutomations(layer.content.automations ?? {}, { places, env }, warn);
  const notify = (layer.content.notify ?? []).flatMap(
    (entry, index) => resolveService(entry, { env, warn: (message) => warn(['notify', index], message) }) ?? [],
  );
  const publicUrl = resolveAddress(layer.content.publicUrl, env, (message) => warn(['publicUrl'], message))?.replace(
    /\/+$/,
    '',
  );
  const security = { ...merged.security, allowWrite };
  const workers = merged.workers && resolveWorkers(merged.workers, env, (message) => warn(['workers', 'url'], message));
  const config = { ...merged, providers, forges, automations, notify, publicUrl, security, workers };
  for (const [path, id, model] of routedProviders(config.routing)) {
    if (!Object.hasOwn(providers, id)) warn(path, `names the provider "${id}", which is not configured.`);
    else if (model && !providers[id]?.discover && providers[id]?.models?.every((stated) => stated.id !== model))
      warn(path, `names the model "${model}", which is not among the models of ${id}.`);
  }
  const tokens = [...Object.values(forges), ...notify].flatMap(({ token }) => token ?? []);
  const queuePassword = URL.parse(workers?.url ?? '')?.password;
  if (queuePassword) tokens.push(queuePassword);
  const secrets = [...secretsOf(providers, env), ...tokens, ...notify.map(({ url }) => url)];
  return { config, layer, secrets, sources };
}

type Routed = [path: string[], provider: string, model?: string];

/** Each setting under `routing`, with what it names. */
export function routedProviders(routing: {
  defaultProvider?: string | null;
  tiers: Record<string, string | null | undefined>;
}): Routed[] {
  const named = Object.entries(routing.tiers).flatMap(([tier, model]): Routed[] =>
    model ? [[['routing', 'tiers', tier], splitModel(model).provider, splitModel(model).model]] : [],
  );
  return routing.defaultProvider ? [[['routing', 'defaultProvider'], routing.defaultProvider], ...named] : named;
}
