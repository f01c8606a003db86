import type { AutomationSummary, AutomationTemplate } from '@cadre/protocol';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { queryClient, useApi } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { Body, Header, Section } from '../ui/page.tsx';
import { AutomationCard } from './automation-card.tsx';
import { AutomationDialog, type Draft } from './automation-dialog.tsx';

const BLANK: Draft = { name: '', schedule: '0 6 * * 1-5', pr: true };

// No event tells of a look at the forge that found nothing, or failed.
queryClient.setQueryDefaults(['GET /automations'], { refetchInterval: 10_000 });

function Template({ template, onPick }: { template: AutomationTemplate; onPick(): void }): ReactNode {
  return (
    <button type="button" onClick={onPick} className="card grid content-start gap-1 p-3.5 text-left hover:bg-panel">
      <span className="font-medium">{template.title}</span>
      <span className="text-xs text-muted">{template.summary}</span>
    </button>
  );
}

function List({ automations }: { automations: AutomationSummary[] }): ReactNode {
  return (
    <div className="space-y-3">
      <p className="text-muted">
        Work that starts by itself while Cadre runs, each time on a branch of its own. Budgets apply, and whatever needs
        your approval waits for it.
      </p>
      {automations.map((automation) => (
        <AutomationCard key={automation.name} automation={automation} />
      ))}
    </div>
  );
}

export function AutomationsScreen(): ReactNode {
  const [draft, setDraft] = useState<Draft>();
  return (
    <>
      <Header title="Automations">
        <Button icon={Plus} onClick={() => setDraft(BLANK)}>
          New automation
        </Button>
      </Header>
      <Body>
        <Loaded query={useApi('GET /automations', {})}>
          {({ automations, templates }) => (
            <>
              <List automations={automations} />
              <Section title="Start from a template">
                <div className="grid gap-3 sm:grid-cols-2">
                  {templates.map((template) => (
                    <Template key={template.name} template={template} onPick={() => setDraft(template)} />
                  ))}
                </div>
              </Section>
            </>
          )}
        </Loaded>
      </Body>
      {draft && <AutomationDialog draft={draft} isNew onClose={() => setDraft(undefined)} />}
    </>
  );
}
