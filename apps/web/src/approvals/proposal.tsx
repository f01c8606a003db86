import type { Approval, Plan, PlannedMember, PlannedTask, Question } from '@cadre/protocol';
import { Pencil, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/queries.ts';
import { useAgents, useNames } from '../api/workplace.ts';
import { dotted, money, sentence } from '../lib/format.ts';
import { useKept } from '../lib/kept.ts';
import { freeId } from '../lib/lists.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Notice } from '../ui/feedback.tsx';
import { type GraphTask, TaskGraph } from '../work/task-graph.tsx';
import { keyOf } from './answer.ts';
import { MemberDialog, PlannedTaskDialog } from './plan-dialogs.tsx';
import { tasksOf } from './plan-edits.ts';
import { Verdict } from './verdict.tsx';

type TeamQuestion = Extract<Question, { kind: 'team' }>;

function graphOf({ phases }: Plan): GraphTask[] {
  return phases.flatMap(({ name, tasks }, phase) =>
    tasks.map(({ id, title, member, dependsOn }) => {
      const detail = dotted(member ?? 'Whoever is idle', phases.length > 1 && name);
      return { id, title, phase, detail, dependsOn: dependsOn ?? [], state: 'pending' };
    }),
  );
}

function isAsProposed(member: PlannedMember, { members }: Plan): boolean {
  const bindingOf = ({ name, agentId, model, effort }: PlannedMember): string => dotted(name, agentId, model, effort);
  return members.map(bindingOf).includes(bindingOf(member));
}

function MissingSpecialists({ plan, cwd }: { plan: Plan; cwd: string }): ReactNode {
  const agents = useAgents(cwd);
  const create = useAction('PUT /agents/:id');
  return plan.missing?.map(({ agentId: id, role }) => {
    if (!agents || agents.some((agent) => agent.id === id)) return null;
    const body = { name: sentence(id), tier: 'specialist' as const, role, systemPrompt: `Your role: ${role}` };
    return (
      <Notice
        key={id}
        tone="accent"
        actions={<Button onClick={() => create.mutate({ id, query: {}, body })}>Create now</Button>}
      >
        Accepting creates the specialist <strong className="font-semibold">{body.name}</strong>: {role}
      </Notice>
    );
  });
}

function Heading({ title, adds, onAdd }: { title: string; adds: string; onAdd(): void }): ReactNode {
  return (
    <div className="mb-0 flex items-center justify-between text-xs font-medium text-muted">
      {title}
      <IconButton label={adds} icon={Plus} onClick={onAdd} />
    </div>
  );
}

export function Proposal({ approval, question }: { approval: Approval; question: TeamQuestion }): ReactNode {
  const nameOf = useNames(approval.project);
  const [edited, setEdited] = useKept<Plan | undefined>(keyOf(approval), undefined);
  const [editing, setEditing] = useState<PlannedMember | PlannedTask>();
  const plan = edited ?? question.plan;
  const tasks = tasksOf(plan);
  const finish = (saved?: Plan): void => {
    setEdited(saved ?? edited);
    setEditing(undefined);
  };
  const describe = (member: PlannedMember): string => {
    const { model, effort } = (isAsProposed(member, question.plan) && question.bindings[member.name]) || member;
    return dotted(nameOf(member.agentId), model, effort && `${effort} effort`, member.requirePlan && 'plans first');
  };
  return (
    <>
      <p className="text-base">{question.goal}</p>
      {plan.reasoning && <p className="text-muted">{plan.reasoning}</p>}
      <Heading title="Members" adds="Add a member" onAdd={() => setEditing({ name: '', agentId: '' })} />
      <ul className="divide-y rounded-lg border">
        {plan.members.map((member) => (
          <li key={member.name} className="flex items-center gap-2 py-0.5 pr-0.5 pl-2.5">
            <Avatar name={member.name} />
            <span className="min-w-0 flex-1">
              <span className="mr-1 font-medium">{member.name}</span>{' '}
              <span className="text-xs text-muted">{describe(member)}</span>
            </span>
            <IconButton label={`Edit ${member.name}`} icon={Pencil} onClick={() => setEditing(member)} />
          </li>
        ))}
      </ul>
      <MissingSpecialists plan={plan} cwd={approval.project} />
      <Heading
        title="Tasks (select one to edit it)"
        adds="Add a task"
        onAdd={() => setEditing({ id: freeId('added', tasks), title: '', brief: '' })}
      />
      <TaskGraph tasks={graphOf(plan)} onOpen={(id) => setEditing(tasks.find((task) => task.id === id))} />
      <p className="text-muted">
        {question.estimateUsd === null
          ? 'No estimate: a price is unknown.'
          : `Estimated at ${money(question.estimateUsd)}${edited ? ' before your edits' : ''}.`}
      </p>
      <Verdict approval={approval} yes={edited ? 'Accept as edited' : 'Accept'} no="Skip" plan={edited}>
        {edited && <Button onClick={() => setEdited(undefined)}>Discard edits</Button>}
      </Verdict>
      {editing && 'agentId' in editing && (
        <MemberDialog approval={approval} plan={plan} member={editing} onDone={finish} />
      )}
      {editing && 'brief' in editing && (
        <PlannedTaskDialog approval={approval} plan={plan} task={editing} onDone={finish} />
      )}
    </>
  );
}
