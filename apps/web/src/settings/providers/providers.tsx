import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Section } from '../../ui/page.tsx';
import { AddProvider } from './add-provider.tsx';
import { ProviderCard } from './provider-card.tsx';

export function Providers(): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const [added, setAdded] = useState<string>();
  const close = (): void => setAdding(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a provider
    </Button>
  );
  return (
    <Loaded query={useApi('GET /providers', {})}>
      {(known) => (
        <Section
          title="Providers"
          hint="An API, a local server or a coding CLI."
          action={known.providers.length > 0 && add}
        >
          {known.providers.length === 0 && <AddProvider known={known} onAdded={setAdded} />}
          {known.providers.map((provider) => (
            <ProviderCard key={provider.id} provider={provider} isNew={provider.id === added} />
          ))}
          {isAdding && (
            <Dialog title="Add a provider" onClose={close}>
              <AddProvider known={known} onAdded={setAdded} onClose={close} />
            </Dialog>
          )}
        </Section>
      )}
    </Loaded>
  );
}
