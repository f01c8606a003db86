import type { Agent, AgentEdit } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../../api/queries.ts';
import { forgetKept, useKept } from '../../lib/kept.ts';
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

/** An agent's id may be in any script. */
const ID_WORDS = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
const KEPT = { description: 'new agent description', start: 'new agent start', form: 'new agent' };

/** On its own, so that a late draft does not replace a start that was chosen meanwhile. */
function Starts({ templates, onChosen }: { templates: Agent[]; onChosen(start: Partial<Agent>): void }): ReactNode {
  const draft = useAction('POST /agents/draft');
  return (
    <>
      <Form
        keptAs={KEPT.description}
        onSubmit={(text) => draft.mutate({ body: { description: text('description') } }, onChosen)}
      >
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
          <Button onClick={() => onChosen({})}>Start blank</Button>
        </Actions>
      </Form>
      <h3 className="pt-2 font-medium">Or start from a template</h3>
      <ul className="card divide-y">
        {templates.map((template) => (
          <AgentLine key={template.id} agent={template}>
            <Button aria-label={`Use ${template.name}`} onClick={() => onChosen(template)}>
              Use
            </Button>
          </AgentLine>
        ))}
      </ul>
    </>
  );
}

export function NewAgent({ agents, templates, onDone }: NewAgentProps): ReactNode {
  const [start, setStart] = useKept<Partial<Agent> | null>(KEPT.start, null);
  const create = useAction('PUT /agents/:id', Object.values(KEPT));
  const discard = (): void => {
    for (const key of Object.values(KEPT)) forgetKept(key);
    onDone();
  };
  const save = (fields: AgentEdit): void => {
    const template = templates.find(({ file }) => file === start?.file);
    const body = template ? { ...changedFields(fields, template), template: template.id } : fields;
    const id = freeId((fields.name === start?.name && start?.id) || (fields.name ?? ''), agents, ID_WORDS);
    create.mutate({ id, query: {}, body }, onDone);
  };
  if (start)
    return <AgentForm agent={start} keptAs={KEPT.form} isSaving={create.isPending} onSave={save} onCancel={discard} />;
  return <Starts templates={templates} onChosen={setStart} />;
}
