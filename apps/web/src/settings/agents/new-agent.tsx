import type { Agent, AgentEdit } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/queries.ts';
import { freeId } from '../../lib/lists.ts';
import { Actions, Button } from '../../ui/button.tsx';
import { Form, TextArea } from '../../ui/form.tsx';
import { AgentForm, changedFields } from './agent-form.tsx';
import { AgentLine } from './agent-line.tsx';

interface NewAgentProps {
  agents: Agent[];
  templates: Agent[];
  onDone(): void;
}

export function NewAgent({ agents, templates, onDone }: NewAgentProps): ReactNode {
  const [start, setStart] = useState<Partial<Agent>>();
  const draft = useAction('POST /agents/draft');
  const create = useAction('PUT /agents/:id');
  const save = (fields: AgentEdit): void => {
    const template = templates.find((one) => one === start);
    const body = template ? { ...changedFields(fields, template), template: template.id } : fields;
    const id = freeId((fields.name === start?.name && start?.id) || (fields.name ?? ''), agents);
    create.mutate({ id, query: {}, body }, { onSuccess: onDone });
  };
  if (start) return <AgentForm agent={start} isSaving={create.isPending} onSave={save} />;
  return (
    <>
      <Form onSubmit={(text) => draft.mutate({ body: { description: text('description') } }, { onSuccess: setStart })}>
        <TextArea
          label="Describe it"
          name="description"
          required
          hint="A model drafts it. You can edit the draft before it is saved."
        />
        <Actions>
          <Button type="submit" look="primary" isBusy={draft.isPending}>
            Draft it
          </Button>
          <Button onClick={() => setStart({})}>Start blank</Button>
        </Actions>
      </Form>
      <h3 className="pt-2 font-medium">Or start from a template</h3>
      <ul className="card divide-y">
        {templates.map((template) => (
          <AgentLine key={template.id} agent={template}>
            <Button aria-label={`Use ${template.name}`} onClick={() => setStart(template)}>
              Use
            </Button>
          </AgentLine>
        ))}
      </ul>
    </>
  );
}
