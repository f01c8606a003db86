import type { AutomationEdit, AutomationSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { call } from '../api/client.ts';
import { useApi, useTask } from '../api/queries.ts';
import { useColleagues, useCwd } from '../api/workplace.ts';
import { useKept } from '../lib/kept.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checkbox, Columns, Form, Input, Select, TextArea } from '../ui/form.tsx';
import { settingsOf, TriggerFields, triggerOf } from './trigger-fields.tsx';

const SETTINGS = ['project', 'schedule', 'timezone', 'about', 'label', 'agent', 'message', 'base', 'pr'] as const;

/** An automation, or what a new one starts from. */
export type Draft = Pick<AutomationSummary, 'name'> & Partial<Pick<AutomationSummary, (typeof SETTINGS)[number]>>;

/** Only what was changed is written, so that the rest keeps its form in the file. */
function editOf(after: Partial<Draft>, before: Partial<Draft>): AutomationEdit {
  const changed = SETTINGS.filter((key) => (after[key] || null) !== (before[key] || null));
  return Object.fromEntries(changed.map((key) => [key, after[key] === false ? false : after[key] || null]));
}

function ProjectFields({ project, agent }: Pick<Draft, 'project' | 'agent'>): ReactNode {
  const projects = useApi('GET /projects', {}).data?.projects ?? [];
  const colleagues = useColleagues(projects.find(({ path }) => path === project)?.path);
  return (
    <Columns>
      <Input label="Project" name="project" required list="projects" spellCheck={false} defaultValue={project} />
      <Select label="Colleague" name="agent" defaultValue={agent}>
        <option value="">The first one</option>
        {agent && !colleagues.some(({ id }) => id === agent) && <option>{agent}</option>}
        {colleagues.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <datalist id="projects">
        {projects.map(({ path }) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </Columns>
  );
}

export function AutomationDialog({
  draft,
  isNew,
  onClose,
}: {
  draft: Draft;
  isNew?: boolean;
  onClose(): void;
}): ReactNode {
  const cwd = useCwd();
  const keptAs = `${isNew ? 'new automation' : 'automation'} ${draft.name}`;
  const [trigger, keepTrigger] = useKept(`trigger of ${keptAs}`, triggerOf(draft));
  const save = useTask(
    async ({ name, ...entered }: Draft) => {
      if (isNew) await call('POST /automations', { body: { name, ...editOf(entered, {}) } });
      else await call('PATCH /automations/:id', { id: draft.name, body: editOf(entered, draft) });
    },
    [keptAs, `trigger of ${keptAs}`],
  );
  const submit = (text: (name: string) => string): void =>
    save.mutate(
      {
        ...{ name: text('name'), project: text('project'), agent: text('agent'), message: text('message') },
        ...{ base: text('base'), pr: Boolean(text('pr')), ...settingsOf(trigger) },
      },
      onClose,
    );
  return (
    <Dialog title={isNew ? 'New automation' : `Edit ${draft.name}`} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={submit}>
        {isNew && (
          <Input
            label="Name"
            name="name"
            required
            spellCheck={false}
            defaultValue={draft.name}
            hint="One word, such as nightly"
          />
        )}
        <ProjectFields project={draft.project ?? cwd} agent={draft.agent} />
        <TriggerFields trigger={trigger} onChange={keepTrigger} />
        <TextArea
          label="What to do"
          name="message"
          rows={7}
          required={trigger.starts !== 'label'}
          defaultValue={draft.message}
        />
        <Input
          label="Base branch"
          name="base"
          spellCheck={false}
          defaultValue={draft.base}
          hint="If left empty: the forge’s default branch, or what is checked out when no forge is involved"
        />
        <Checkbox name="pr" value="yes" defaultChecked={draft.pr}>
          Open a pull request when it has changed something
        </Checkbox>
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}
