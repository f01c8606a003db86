import { type Agent, EFFORTS } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { sentence } from '../lib/format.ts';

/** Every usable model, by provider. `current` is listed even when it is unusable, so that a select never hides it. */
export function ModelOptions({ current }: { current?: string | null }): ReactNode {
  const providers = useApi('GET /providers', {}).data?.providers ?? [];
  const groups = providers
    .filter((provider) => provider.enabled)
    .map(({ id, models }) => ({ id, models: models.filter((model) => model.enabled) }));
  const isListed = groups.some(({ id, models }) => models.some((model) => `${id}/${model.id}` === current));
  return (
    <>
      {current && !isListed && <option>{current}</option>}
      {groups.map(({ id, models }) => (
        <optgroup key={id} label={id}>
          {models.map((model) => (
            <option key={model.id} value={`${id}/${model.id}`}>
              {model.id}
            </option>
          ))}
        </optgroup>
      ))}
    </>
  );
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
