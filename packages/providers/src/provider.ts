import { basename } from 'node:path';
import { CadreError, keyVariableIn, type ProviderConfig, type ProviderType } from '@cadre/protocol';
import { Throttle } from './pacing/throttle.ts';
import { KNOWN_PROVIDERS, type Preset, type Quirks } from './presets.ts';

type Wire = 'anthropic' | 'responses' | 'chat';

const WIRES: Partial<Record<ProviderType, Wire>> = {
  anthropic: 'anthropic',
  bedrock: 'anthropic',
  vertex: 'anthropic',
  openai: 'responses',
  azure: 'responses',
  'openai-compatible': 'chat',
};
const AZURE_RESOURCE = /^https:\/\/[\w.-]+\.azure\.(com|us|cn)(\/|$)/i;

/** A configured provider with its preset filled in. It lasts for as long as its config stays the same. */
export interface Provider {
  id: string;
  config: ProviderConfig;
  preset: Preset | undefined;
  /** A CLI has none. */
  wire: Wire | undefined;
  quirks: Quirks;
  baseUrl: string | undefined;
  apiKey: string | undefined;
  /** Whether the config leaves it at its vendor's address. Only then may the vendor's variables reach it. */
  atVendor: boolean;
  throttle: Throttle;
}

const sameAddress = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && a.replace(/\/+$/, '') === b;

function findPreset(id: string, config: ProviderConfig): Preset | undefined {
  const ofType = KNOWN_PROVIDERS.filter(({ type }) => type === config.type);
  if (config.preset) {
    const named = ofType.find((preset) => preset.id === config.preset?.toLowerCase());
    if (named) return named;
    const valid = ofType.map((preset) => preset.id).join(', ');
    const problem = `Provider "${id}": type ${config.type} has no preset "${config.preset}". Use one of: ${valid}.`;
    throw new CadreError('invalid-config', problem);
  }
  if (ofType.length === 1) return ofType[0];
  const program = config.command && basename(config.command);
  return (
    ofType.find((preset) => sameAddress(config.baseUrl, preset.baseUrl) || (program && program === preset.command)) ??
    ofType.find((preset) => [preset.id, preset.command].includes(id.toLowerCase()))
  );
}

function isAtVendor({ type, baseUrl }: ProviderConfig, preset: Preset): boolean {
  return !baseUrl || sameAddress(baseUrl, preset.baseUrl) || (type === 'azure' && AZURE_RESOURCE.test(baseUrl));
}

export function resolveProvider(id: string, config: ProviderConfig, env: NodeJS.ProcessEnv): Provider {
  const preset = findPreset(id, config);
  const atVendor = preset !== undefined && isAtVendor(config, preset);
  const ambientKey = atVendor && preset.keyVariable ? env[keyVariableIn(env, preset.keyVariable)] : undefined;
  return {
    id,
    config,
    preset,
    wire: WIRES[config.type],
    quirks: preset?.quirks ?? {},
    baseUrl: config.baseUrl ?? (config.type === 'azure' ? env.AZURE_OPENAI_ENDPOINT : preset?.baseUrl),
    apiKey: (config.apiKey || ambientKey)?.trim(),
    atVendor,
    throttle: new Throttle(id, config.maxConcurrent),
  };
}
