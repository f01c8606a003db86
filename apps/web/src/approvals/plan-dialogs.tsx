import type { Approval, Effort, Plan, PlannedMember, PlannedTask } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { useAgents, useNames } from '../api/workplace.ts';
import { forgetKept } from '../lib/kept.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/feedback.tsx';
import { Checkbox, Columns, Form, Input, Select, TextArea } from '../ui/form.tsx';
import { AgentOptions, EffortOptions, ModelOptions } from '../ui/options.tsx';
import { DependencyPicker } from '../work/dependency-picker.tsx';
import { keyOf } from './answer.ts';
import { objectionToName, possibleDependencies, tasksOf, withMember, withoutTask, withTask } from './plan-edits.ts';

interface Editing {
  approval: Approval;
  plan: Plan;
  /** Closes the dialog, with the edited plan if it was saved. */
  onDone(plan?: Plan): void;
}

function SaveOrRemove({ onRemove }: { onRemove: (() => void) | false }): ReactNode {
  return (
    <Actions>
      <Button type="submit" look="primary">
        Save
      </Button>
      {onRemove && (
        <Button look="danger" onClick={onRemove}>
          Remove
        </Button>
      )}
    </Actions>
  );
}

export function MemberDialog({ approval, plan, member, onDone }: Editing & { member: PlannedMember }): ReactNode {
  const agents = useAgents(approval.project);
  const nameOf = useNames(approval.project);
  const [objection, setObjection] = useState<string>();
  const keptAs = `${keyOf(approval)} member ${member.name}`;
  const save = (text: (name: string) => string): void => {
    const problem = objectionToName(plan, member, text('name'));
    setObjection(problem);
    if (problem) return;
    forgetKept(keptAs);
    const binding = { model: text('model') || null, effort: (text('effort') as Effort) || null };
    onDone(
      withMember(plan, member.name, {
        name: text('name'),
        agentId: text('agentId'),
        requirePlan: !!text('requirePlan'),
        ...binding,
      }),
    );
  };
  return (
    <Dialog title="Member" onClose={() => onDone()}>
      <Form keptAs={keptAs} onSubmit={save}>
        {objection && <Notice tone="bad">{objection}</Notice>}
        <Columns>
          <Input label="Name" name="name" required maxLength={200} defaultValue={member.name} />
          <Select label="Agent" name="agentId" required defaultValue={member.agentId}>
            <AgentOptions agents={agents} />
            {plan.missing?.map(
              ({ agentId }) =>
                !agents?.some(({ id }) => id === agentId) && (
                  <option key={agentId} value={agentId}>
                    {nameOf(agentId)} (new)
                  </option>
                ),
            )}
          </Select>
          <Select label="Model" name="model" defaultValue={member.model ?? ''}>
            <option value="">Its own, or the lead's</option>
            <ModelOptions current={member.model} />
          </Select>
          <Select label="Effort" name="effort" defaultValue={member.effort ?? ''}>
            <option value="">Its own, or the lead's</option>
            <EffortOptions />
          </Select>
        </Columns>
        <Checkbox name="requirePlan" defaultChecked={!!member.requirePlan}>
          The lead approves its plan before it writes
        </Checkbox>
        <SaveOrRemove
          onRemove={
            plan.members.length > 1 &&
            plan.members.includes(member) &&
            (() => onDone(withMember(plan, member.name, null)))
          }
        />
      </Form>
    </Dialog>
  );
}

export function PlannedTaskDialog({ approval, plan, task, onDone }: Editing & { task: PlannedTask }): ReactNode {
  const tasks = tasksOf(plan);
  const keptAs = `${keyOf(approval)} task ${task.id}`;
  const save = (text: (name: string) => string, data: FormData): void => {
    forgetKept(keptAs);
    const dependsOn = data.getAll('dependsOn').map(String);
    onDone(
      withTask(plan, {
        id: task.id,
        title: text('title'),
        brief: text('brief'),
        member: text('member') || null,
        dependsOn,
      }),
    );
  };
  return (
    <Dialog title="Task" onClose={() => onDone()}>
      <Form keptAs={keptAs} onSubmit={save}>
        <Input label="Title" name="title" required pattern=".*\S.*" defaultValue={task.title} />
        <TextArea label="Brief" name="brief" rows={6} defaultValue={task.brief} />
        <Select label="Member" name="member" defaultValue={task.member ?? ''}>
          <option value="">Whoever is idle</option>
          {plan.members.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
        <DependencyPicker tasks={possibleDependencies(plan, task)} chosen={task.dependsOn ?? []} />
        <SaveOrRemove
          onRemove={tasks.length > 1 && tasks.includes(task) && (() => onDone(withoutTask(plan, task.id)))}
        />
      </Form>
    </Dialog>
  );
}
