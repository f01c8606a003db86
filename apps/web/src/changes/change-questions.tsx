import type { Change, ChangeAction } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { plural } from '../lib/format.ts';
import { headlineOf } from '../target/target.ts';
import { Button } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Checkbox, Form, Input, TextArea } from '../ui/form.tsx';

interface QuestionProps {
  change: Change;
  isBusy: boolean;
  /** The key under which what is entered is kept. */
  keptAs: string;
  act(action: ChangeAction): void;
  onClose(): void;
}

/** Offers to take along the rest of its request's work, if there is any that is as far along. */
function WholeRequest({ change, isDone }: { change: Change; isDone?(other: Change): boolean }): ReactNode {
  const { id, project, requestId, status, branch } = change;
  const query = { cwd: project, status, limit: 1000 };
  const others = useApi('GET /changes', { query }).data?.changes.filter(
    (other) => other.requestId === requestId && other.branch === branch && other.id !== id && !isDone?.(other),
  );
  if (!others?.length) return null;
  return (
    <div>
      <Checkbox name="wholeRequest" defaultChecked>
        With the rest of its request: {plural(others.length, 'more piece')}
      </Checkbox>
      <ul className="max-h-32 overflow-y-auto pl-6 text-xs text-muted" tabIndex={0}>
        {others.map((other) => (
          <li key={other.id} className="truncate">
            {other.title}
          </li>
        ))}
      </ul>
    </div>
  );
}

function Retry({ keptAs, isBusy, act, onClose }: QuestionProps): ReactNode {
  return (
    <Dialog title="Send it back to its writer" onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={(text) => act({ action: 'retry', comment: text('comment') || undefined })}>
        <TextArea label="Comment" name="comment" hint="Optional. What should be done differently?" />
        <Button type="submit" look="primary" isBusy={isBusy}>
          Retry
        </Button>
      </Form>
    </Dialog>
  );
}

function Commit({ change, keptAs, isBusy, act, onClose }: QuestionProps): ReactNode {
  return (
    <Dialog title="Commit this work" onClose={onClose}>
      <p className="text-muted">It goes on the branch that is checked out. Your own edits stay out, staged or not.</p>
      <Form
        keptAs={keptAs}
        onSubmit={(text, data) =>
          act({ action: 'commit', message: text('message') || undefined, wholeRequest: data.has('wholeRequest') })
        }
      >
        <TextArea label="Commit message" name="message" hint="Left empty, Cadre writes one about the work." />
        <WholeRequest change={change} isDone={({ commit }) => commit !== null} />
        <Button type="submit" look="primary" isBusy={isBusy}>
          Commit
        </Button>
      </Form>
    </Dialog>
  );
}

function MakeBranch({ change, keptAs, isBusy, act, onClose }: QuestionProps): ReactNode {
  const query = { cwd: change.project, title: headlineOf(change.title) };
  const suggested = useApi('GET /branches/choices', { query }).data?.suggested;
  return (
    <Dialog title="Make a branch" onClose={onClose}>
      <p className="text-muted">The work is committed on a new git branch. Your checkout stays as it is.</p>
      <Form
        keptAs={keptAs}
        onSubmit={(text, data) =>
          act({ action: 'branch', name: text('name') || suggested, wholeRequest: data.has('wholeRequest') })
        }
      >
        <Input label="Branch name" name="name" placeholder={suggested} maxLength={200} autoCapitalize="off" />
        <WholeRequest change={change} />
        <Button type="submit" look="primary" isBusy={isBusy}>
          Make the branch
        </Button>
      </Form>
    </Dialog>
  );
}

function targetOf({ branch }: Change): string {
  return branch ? `The branch ${branch}` : 'Your checkout';
}

function Force({ change, act, onClose }: QuestionProps): ReactNode {
  const land = (): void => act({ action: 'land', skipGate: true });
  return (
    <Confirm title="Land without the gate?" verb="Land unchecked" onClose={onClose} onConfirm={land}>
      {targetOf(change)} may then fail its checks. The landing can be undone.
    </Confirm>
  );
}

function Discard({ change, act, onClose }: QuestionProps): ReactNode {
  return (
    <Confirm title="Discard this work?" verb="Discard" onClose={onClose} onConfirm={() => act({ action: 'discard' })}>
      “{change.title}” will never land. {targetOf(change)} stays as it is.
    </Confirm>
  );
}

function Undo({ change: { title, branch, commit }, act, onClose }: QuestionProps): ReactNode {
  return (
    <Confirm
      title="Undo this landing?"
      verb={branch ? 'Revert' : 'Undo'}
      onClose={onClose}
      onConfirm={() => act({ action: 'undo' })}
    >
      {branch
        ? `A new commit on ${branch} reverts “${title}”. No history is rewritten, and what came after it stays.`
        : `“${title}” is taken out of your checkout. What came after it stays.`}
      {!branch && commit && ' So does its commit: the undoing is left uncommitted.'}
    </Confirm>
  );
}

const QUESTIONS = { retry: Retry, commit: Commit, branch: MakeBranch, force: Force, discard: Discard, undo: Undo };
export type Topic = keyof typeof QUESTIONS;

/** What the user is asked before something is done to a change. */
export function ChangeQuestion({ topic, ...props }: QuestionProps & { topic: Topic }): ReactNode {
  const Question = QUESTIONS[topic];
  return <Question {...props} />;
}
