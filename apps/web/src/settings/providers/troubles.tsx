import type { ProviderSummary, ResponseOf } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { LinkButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';

export function troubleOf({ id, problem, isListing }: ProviderSummary): string | null {
  return isListing ? `Provider "${id}" has not listed its models yet.` : problem;
}

/** Why some models, or all, cannot be picked. */
export function ProviderTroubles({ known }: { known: ResponseOf<'GET /providers'> }): ReactNode {
  const troubles = known.providers.flatMap((provider) => troubleOf(provider) ?? []);
  if (troubles.length === 0 && known.defaultModel) return null;
  return (
    <Notice tone="warn" actions={<LinkButton href="/settings/providers">Open providers</LinkButton>}>
      {troubles.join('\n') || 'No model is switched on.'}
    </Notice>
  );
}
