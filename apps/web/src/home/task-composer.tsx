import type { Agent } from '@cadre/protocol';
import { ArrowUp, CircleDot, GitPullRequest, PenLine } from 'lucide-react';
import type { ComponentProps, KeyboardEvent, ReactNode } from 'react';
import { toast } from 'sonner';
import { navigate } from 'wouter/use-browser-location';
import { useTask } from '../api/queries.ts';
import { useProject } from '../api/workplace.ts';
import { useKept } from '../lib/kept.ts';
import { folderWanted } from '../navigation/navigation.ts';
import { CHECKOUT } from '../target/target.ts';
import { BranchFields, TargetPicker, TargetRow } from '../target/target-picker.tsx';
import { Button } from '../ui/button.tsx';
import { Segments } from '../ui/segments.tsx';
import { ColleagueChoice, ProjectChoice } from './choices.tsx';
import { type Draft, isReady, start } from './start.ts';

const EMPTY: Draft = { source: 'task', text: '', reference: '', agentId: '' };

const SOURCES: ComponentProps<typeof Segments<Draft['source']>>['options'] = [
  { value: 'task', name: 'Task', icon: PenLine },
  { value: 'issue', name: 'Issue', icon: CircleDot },
  { value: 'pull-request', name: 'Pull request', icon: GitPullRequest },
];

const PROMPTS: Record<Draft['source'], [label: string, placeholder: string]> = {
  task: ['What to do', 'Describe a task, or ask a question'],
  issue: ['Issue number', 'The number of the issue to resolve, such as 42'],
  'pull-request': ['Pull request number', 'The number of the pull request to take up, such as 42'],
};

const STAY_HINT = `${navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'} Enter starts it and stays here`;

interface TaskComposerProps {
  cwd: string | undefined;
  colleagues: [Agent, ...Agent[]];
}

export function TaskComposer({ cwd, colleagues }: TaskComposerProps): ReactNode {
  const [kept, keep] = useKept('task', EMPTY);
  const [target, setTarget] = useKept(`target ${cwd}`, CHECKOUT);
  const hasBranches = useProject(cwd)?.isRepository !== false && cwd !== undefined;
  const colleague = colleagues.find(({ id }) => id === kept.agentId) ?? colleagues[0];
  const draft: Draft = { ...kept, agentId: colleague.id, source: hasBranches ? kept.source : 'task' };
  const slot = draft.source === 'task' ? 'text' : 'reference';

  const { mutate, isPending } = useTask(async ({ project, stays }: { project: string; stays: boolean }) => {
    const href = await start(project, draft, hasBranches ? target : CHECKOUT);
    keep({ ...kept, [slot]: '' });
    setTarget({ ...target, name: '' });
    if (stays) toast('Started.', { action: { label: 'Open', onClick: () => navigate(href) } });
    else navigate(href);
  });

  function submit(stays: boolean): void {
    if (isPending || !isReady(draft)) return;
    if (cwd) mutate({ project: cwd, stays });
    else folderWanted.set((project) => mutate({ project, stays }));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit(event.metaKey || event.ctrlKey);
  }

  const [label, placeholder] = PROMPTS[draft.source];
  return (
    <section aria-label="Start work" className="space-y-3">
      <div className="flex flex-wrap items-end justify-between gap-3">
        <h2 className="text-2xl font-semibold tracking-tight">What should we work on?</h2>
        {hasBranches && (
          <Segments
            label="Start from"
            value={draft.source}
            options={SOURCES}
            onChange={(source) => keep({ ...kept, source })}
          />
        )}
      </div>
      <div className="rounded-xl border bg-card shadow-xs focus-within:border-accent/60">
        <textarea
          aria-label={label}
          placeholder={placeholder}
          inputMode={slot === 'text' ? 'text' : 'numeric'}
          // biome-ignore lint/a11y/noAutofocus: writing is what the home is opened for
          autoFocus={matchMedia('(pointer: fine)').matches}
          readOnly={isPending}
          className="block field-sizing-content max-h-[40dvh] min-h-20 w-full resize-none px-3.5 pt-3 text-base outline-none pointer-coarse:text-[1rem]"
          value={draft[slot]}
          onChange={(event) => keep({ ...kept, [slot]: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <div className="flex items-center p-1.5">
          <ProjectChoice cwd={cwd} />
          <ColleagueChoice
            colleagues={colleagues}
            chosen={colleague}
            onChange={(agentId) => keep({ ...kept, agentId })}
          />
          <span className="min-w-0 flex-1 truncate px-2 text-right text-xs text-muted">
            {isReady(draft) && <span className="max-md:hidden pointer-coarse:hidden">{STAY_HINT}</span>}
          </span>
          <Button
            look="primary"
            icon={ArrowUp}
            isBusy={isPending}
            disabled={!isReady(draft)}
            onClick={() => submit(false)}
          >
            {draft.source === 'pull-request' ? 'Take up' : 'Start'}
          </Button>
        </div>
        {cwd && hasBranches && (
          <div className="rounded-b-xl border-t bg-panel px-2 py-1.5 empty:hidden">
            {draft.source === 'task' && (
              <TargetPicker cwd={cwd} task={draft.text} target={target} onChange={setTarget} />
            )}
            {draft.source === 'issue' && (
              <TargetRow>
                <BranchFields cwd={cwd} target={target} onChange={setTarget} />
              </TargetRow>
            )}
            {draft.source === 'pull-request' && (
              <p className="px-1.5 py-2 text-xs text-muted">
                {colleague.name} works on its branch, and answers its failing checks, its reviews and its conflicts.
              </p>
            )}
          </div>
        )}
      </div>
    </section>
  );
}
