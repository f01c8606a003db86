import type { Agent } from '@cadre/protocol';
import { ArrowUp, CircleDot, GitPullRequest, PenLine } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { toast } from 'sonner';
import { navigate } from 'wouter/use-browser-location';
import { useTask } from '../api/queries.ts';
import { useProject } from '../api/workplace.ts';
import { AttemptsChoice } from '../attempts/attempts-choice.tsx';
import { AttachButton, Attached } from '../chat/attachments.tsx';
import { draftOf } from '../chat/draft.ts';
import { DropZone } from '../chat/drop-zone.tsx';
import { MessageInput } from '../chat/message-input.tsx';
import { dropOutgoing, recallOutgoing, takeOutgoing } from '../chat/outgoing.ts';
import { readKept, useKept } from '../lib/kept.ts';
import { useStore } from '../lib/store.ts';
import { folderWanted } from '../navigation/navigation.ts';
import { beginWaiting } from '../navigation/waiting.ts';
import { CHECKOUT } from '../target/target.ts';
import { BranchFields, TargetPicker, TargetRow } from '../target/target-picker.tsx';
import { Button } from '../ui/button.tsx';
import { Segments } from '../ui/segments.tsx';
import { ColleagueChoice, ProjectChoice } from './choices.tsx';
import { isReady, type Source, STARTS } from './start.ts';

const SOURCES: ComponentProps<typeof Segments<Source>>['options'] = [
  { value: 'task', name: 'Task', icon: PenLine },
  { value: 'issue', name: 'Issue', icon: CircleDot },
  { value: 'pull-request', name: 'Pull request', icon: GitPullRequest },
];

const PROMPTS: Record<Source, { label: string; placeholder: string }> = {
  task: { label: 'What to do', placeholder: 'Describe a task, or ask a question' },
  issue: { label: 'Issue number', placeholder: 'The number of the issue to resolve, such as 42' },
  'pull-request': { label: 'Pull request number', placeholder: 'The number of the pull request to take up' },
};

const STAY_HINT = `${navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'} Enter starts it and stays here`;

interface TaskComposerProps {
  cwd: string | undefined;
  colleagues: [Agent, ...Agent[]];
}

export function TaskComposer({ cwd, colleagues }: TaskComposerProps): ReactNode {
  const [chosenSource, setSource] = useKept<Source>('home source', 'task');
  const [agentId, setAgentId] = useKept('home colleague', '');
  const targetKey = `target ${cwd}`;
  const [target, setTarget] = useKept(targetKey, CHECKOUT);
  const hasBranches = useProject(cwd)?.isRepository !== false && cwd !== undefined;
  const colleague = colleagues.find(({ id }) => id === agentId) ?? colleagues[0];
  const source = hasBranches ? chosenSource : 'task';
  const draftId = `home ${source}`;
  const text = useStore(draftOf(draftId).text);
  const canStart = isReady(source, text);

  const { mutate, isPending } = useTask(async ({ project, stays }: { project: string; stays: boolean }) => {
    const isAwaited = beginWaiting();
    const message = takeOutgoing(draftId);
    const entered = { ...message, cwd: project, agentId: colleague.id, target: hasBranches ? target : CHECKOUT };
    const href = await STARTS[source](entered).catch((error: unknown) => {
      recallOutgoing(draftId, [message]);
      throw error;
    });
    dropOutgoing(draftId, message);
    const nextTarget = readKept(targetKey, CHECKOUT);
    if (nextTarget.name === target.name) setTarget({ ...nextTarget, name: '' });
    if (stays || !isAwaited()) toast('Started.', { action: { label: 'Open', onClick: () => navigate(href) } });
    else navigate(href);
  });

  function submit(stays: boolean): void {
    if (isPending || !canStart) return;
    if (cwd) mutate({ project: cwd, stays });
    else folderWanted.set((project) => mutate({ project, stays }));
  }

  return (
    <section aria-label="Start work" className="space-y-3">
      <div className="flex flex-wrap items-end justify-between gap-3">
        <h2 className="text-2xl font-semibold tracking-tight">What should we work on?</h2>
        {hasBranches && <Segments label="Start from" value={source} options={SOURCES} onChange={setSource} />}
      </div>
      <DropZone draftId="home task" className="rounded-xl border bg-card shadow-xs focus-within:border-accent/60">
        {source === 'task' && <Attached draftId={draftId} />}
        {/* At the top of the page, there is room for suggestions only below. */}
        <div className="relative [&>[role=listbox]]:top-full [&>[role=listbox]]:bottom-auto [&>textarea]:min-h-20">
          <MessageInput
            {...PROMPTS[source]}
            draftId={draftId}
            cwd={cwd}
            takesFocus
            onSend={({ metaKey, ctrlKey }) => submit(metaKey || ctrlKey)}
          />
        </div>
        <div className="flex items-center p-1.5 max-sm:flex-wrap">
          {source === 'task' && <AttachButton draftId={draftId} />}
          <ProjectChoice cwd={cwd} />
          <ColleagueChoice colleagues={colleagues} chosen={colleague} onChange={setAgentId} />
          {source !== 'pull-request' && <AttemptsChoice draftId={draftId} />}
          <span className="min-w-0 flex-1 truncate px-2 text-right text-xs text-muted">
            {canStart && <span className="max-md:hidden pointer-coarse:hidden">{STAY_HINT}</span>}
          </span>
          <Button
            look="primary"
            icon={ArrowUp}
            className="ml-auto"
            isBusy={isPending}
            disabled={!canStart && !isPending}
            onClick={() => submit(false)}
          >
            {source === 'pull-request' ? 'Take up' : 'Start'}
          </Button>
        </div>
        {cwd && hasBranches && (
          <div className="rounded-b-xl border-t bg-panel px-2 py-1.5 empty:hidden">
            {source === 'task' && <TargetPicker cwd={cwd} task={text} target={target} onChange={setTarget} />}
            {source === 'issue' && (
              <TargetRow>
                <BranchFields cwd={cwd} target={target} onChange={setTarget} />
              </TargetRow>
            )}
            {source === 'pull-request' && (
              <p className="px-1.5 py-2 text-xs text-muted">
                {colleague.name} works on its branch, and answers its failing checks, its reviews and its conflicts.
              </p>
            )}
          </div>
        )}
      </DropZone>
    </section>
  );
}
