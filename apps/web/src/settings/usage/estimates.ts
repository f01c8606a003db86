import { useApi } from '../../api/queries.ts';

/** The models, as `provider/model`, that are charged at an estimate. */
export function useEstimated(): string[] {
  const providers = useApi('GET /providers', {}).data?.providers ?? [];
  const models = providers.flatMap(({ models }) => models).filter(({ price }) => price?.isEstimate);
  return models.map(({ provider, id }) => `${provider}/${id}`);
}
