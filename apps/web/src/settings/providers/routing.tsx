import { MODEL_TIERS, type ModelTier } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { call, type InputOf } from '../../api/client.ts';
import { rereadRoute, useApi, useTask } from '../../api/queries.ts';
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

const KEPT_AS = 'routing';

async function saveRouting(body: InputOf<'PUT /routing'>['body']): Promise<void> {
  await call('PUT /routing', { body });
  // Or the fields would show the old models for a moment.
  await rereadRoute('GET /providers');
  toast('Routing saved');
}

export function Routing(): ReactNode {
  const known = useApi('GET /providers', {}).data;
  const save = useTask(saveRouting, [KEPT_AS]);
  if (!known?.providers.length) return null;
  const { routing, providers, defaultModel } = known;
  const submit = (text: (name: string) => string): void => {
    const tiers = Object.fromEntries(MODEL_TIERS.map((tier) => [tier, text(tier) || null]));
    save.mutate({ defaultProvider: text('defaultProvider') || null, tiers });
  };
  return (
    <Section
      title="Routing"
      hint={defaultModel ? `New conversations run on ${defaultModel}.` : 'No model can be used yet.'}
    >
      <Form keptAs={KEPT_AS} onSubmit={submit}>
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
