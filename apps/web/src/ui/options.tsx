import { type Agent, EFFORTS } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { sentence } from '../lib/format.ts';

/** Every usable model. The `chosen` are listed even when they are unusable, so that a choice is never hidden. */
export function useModels(chosen: string[]): string[] {
  const providers = useApi('GET /providers', {}).data?.providers ?? [];
  const usable = providers.flatMap(({ id, enabled, models }) =>
    models.filter((model) => enabled && model.enabled).map((model) => `${id}/${model.id}`),
  );
  return [...new Set([...usable, ...chosen])];
}

export function ModelOptions({ current }: { current?: string | null }): ReactNode {
  return useModels(current ? [current] : []).map((model) => <option key={model}>{model}</option>);
}

export function WordOptions({ words }: { words: readonly string[] }): ReactNode {
  return words.map((word) => (
    <option key={word} value={word}>
      {sentence(word)}
    </option>
  ));
}

export function EffortOptions(): ReactNode {
  return <WordOptions words={EFFORTS} />;
}

export function AgentOptions({ agents = [] }: { agents: Agent[] | undefined }): ReactNode {
  return agents
    .filter((agent) => agent.enabled)
    .map((agent) => (
      <option key={agent.id} value={agent.id}>
        {agent.name}
      </option>
    ));
}
