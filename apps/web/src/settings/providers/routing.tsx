import { MODEL_TIERS, type ModelTier } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { useAction, useApi } from '../../api/queries.ts';
import { sentence } from '../../lib/format.ts';
import { Button } from '../../ui/button.tsx';
import { Columns, Form, Select } from '../../ui/form.tsx';
import { ModelOptions } from '../../ui/options.tsx';
import { Section } from '../../ui/page.tsx';

const HINTS: Record<ModelTier, string> = {
  quick: 'Background jobs, and simple routed requests.',
  standard: 'The default for every conversation.',
  complex: 'Hard routed requests.',
};

export function Routing(): ReactNode {
  const known = useApi('GET /providers', {}).data;
  const save = useAction('PUT /routing');
  if (!known?.providers.length) return null;
  const { routing, providers, defaultModel } = known;
  const submit = (text: (name: string) => string, _: FormData, forget: () => void): void => {
    const tiers = Object.fromEntries(MODEL_TIERS.map((tier) => [tier, text(tier) || null]));
    save.mutate(
      { body: { defaultProvider: text('defaultProvider') || null, tiers } },
      {
        onSuccess() {
          forget();
          toast('Routing saved');
        },
      },
    );
  };
  return (
    <Section
      title="Routing"
      hint={defaultModel ? `New conversations run on ${defaultModel}.` : 'No model can be used yet.'}
    >
      <Form keptAs="routing" onSubmit={submit}>
        <Columns>
          {MODEL_TIERS.map((tier) => (
            <Select
              key={tier}
              label={sentence(tier)}
              name={tier}
              hint={HINTS[tier]}
              defaultValue={routing.tiers[tier] ?? ''}
            >
              <option value="">Not set</option>
              <ModelOptions current={routing.tiers[tier]} />
            </Select>
          ))}
          <Select
            label="Default provider"
            name="defaultProvider"
            hint="Used while Standard is not set."
            defaultValue={routing.defaultProvider ?? ''}
          >
            <option value="">The first enabled</option>
            {providers.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </Select>
        </Columns>
        <Button type="submit" isBusy={save.isPending}>
          Save routing
        </Button>
      </Form>
    </Section>
  );
}
