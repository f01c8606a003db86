import { FolderOpen, GitBranch } from 'lucide-react';
import { type FocusEvent, type ReactNode, useId } from 'react';
import { flushSync } from 'react-dom';
import { useSearch } from '../api/queries.ts';
import { useProject } from '../api/workplace.ts';
import { useDebounced } from '../lib/debounce.ts';
import { Checkbox } from '../ui/form.tsx';
import { Segments } from '../ui/segments.tsx';
import { headlineOf, type Target } from './target.ts';

interface TargetProps {
  cwd: string;
  /** What has been typed of the task. With none, the name is left to the server. */
  task?: string;
  target: Target;
  onChange(target: Target): void;
}

const SMALL = 'control min-h-7 py-0.5 text-xs pointer-coarse:text-[1rem]';

export function BranchFields({ cwd, task, target, onChange }: TargetProps): ReactNode {
  const listId = useId();
  const title = useDebounced(headlineOf(task ?? ''));
  const choices = useSearch('GET /branches/choices', { query: { cwd, title } }).data;
  const { names = [], current } = choices ?? {};
  const suggested = task === undefined ? undefined : choices?.suggested;
  const setName = (name: string): void => onChange({ ...target, name });
  const exists = names.includes(target.name.trim());

  /** It can then be edited or typed over. Left as it is, it goes on following the task. */
  function offerSuggestion({ currentTarget: input }: FocusEvent<HTMLInputElement>): void {
    if (!suggested || target.name) return;
    flushSync(() => setName(suggested));
    input.select();
  }

  return (
    <>
      <input
        aria-label="Branch name"
        list={listId}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        maxLength={200}
        className={`${SMALL} w-auto flex-[1_1_11rem] font-mono`}
        placeholder={task === undefined ? 'Named after the issue' : suggested}
        value={target.name}
        onChange={(event) => setName(event.target.value)}
        onFocus={offerSuggestion}
        onBlur={() => target.name === suggested && setName('')}
      />
      <datalist id={listId}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {exists ? (
        <span className="text-muted">It exists, so the work goes on there.</span>
      ) : (
        <label className="flex items-center gap-1.5 text-muted">
          from
          <select
            aria-label="Base"
            className={`${SMALL} max-w-52 font-mono text-ink`}
            value={target.base}
            onChange={(event) => onChange({ ...target, base: event.target.value })}
          >
            <option value="">the checkout’s{current && ` (${current})`}</option>
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      )}
      <Checkbox checked={target.pr} onChange={(event) => onChange({ ...target, pr: event.target.checked })}>
        Open a pull request when done
      </Checkbox>
    </>
  );
}

export function TargetRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 text-xs">{children}</div>;
}

/** Chooses between the checkout and a branch. Outside git there is no choice, and nothing is shown. */
export function TargetPicker(props: TargetProps): ReactNode {
  const { cwd, target, onChange } = props;
  if (!useProject(cwd)?.isRepository) return null;
  return (
    <TargetRow>
      <Segments
        label="Where the work lands"
        value={target.isBranch ? 'branch' : 'checkout'}
        options={[
          { value: 'checkout', name: 'Checkout', icon: FolderOpen },
          { value: 'branch', name: 'New branch', icon: GitBranch },
        ]}
        onChange={(place) => onChange({ ...target, isBranch: place === 'branch' })}
      />
      {target.isBranch ? (
        <BranchFields {...props} />
      ) : (
        <span className="text-muted">Work lands in your files, uncommitted.</span>
      )}
    </TargetRow>
  );
}
