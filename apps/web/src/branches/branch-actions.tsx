import { type BranchAction, type BranchSummary, messageOf } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { rethrowInShort } from '../changes/change-actions.tsx';
import { plural } from '../lib/format.ts';
import { forgetKept } from '../lib/kept.ts';
import { beginWaiting } from '../navigation/waiting.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Output } from '../ui/code.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/feedback.tsx';
import { Checkbox, Form, Input, TextArea } from '../ui/form.tsx';
import { Badge } from '../ui/status.tsx';
import { Applied } from './applied.tsx';
import { type BranchPage, nameOfBase } from './branch-page.ts';
import { isWatched } from './signals.tsx';

function keptText({ id }: BranchSummary): string {
  return `pull request ${id}`;
}

interface OpeningProps {
  branch: BranchSummary;
  isBusy: boolean;
  act(action: BranchAction): void;
  onClose(): void;
}

function PullRequestDialog({ branch, isBusy, act, onClose }: OpeningProps): ReactNode {
  const { name, issue } = branch;
  return (
    <Dialog title="Open a pull request" onClose={onClose}>
      <p className="wrap-anywhere text-muted">
        This pushes {name} with your git.{issue !== null && ` The pull request closes issue #${issue}.`} Later landings
        are pushed to it.
      </p>
      <Form
        keptAs={keptText(branch)}
        onSubmit={(text, data) =>
          act({
            action: 'pull-request',
            title: text('title') || undefined,
            body: text('body') || undefined,
            draft: data.has('draft'),
          })
        }
      >
        <Input label="Title" name="title" maxLength={250} placeholder="Left empty, Cadre writes it" />
        <TextArea
          label="Text"
          name="body"
          rows={6}
          maxLength={50_000}
          placeholder="Left empty, it says what was asked, done and checked"
        />
        <Checkbox name="draft">As a draft</Checkbox>
        <Button type="submit" look="primary" isBusy={isBusy}>
          Open pull request
        </Button>
      </Form>
    </Dialog>
  );
}

function ForgetDialog({ branch, onClose }: { branch: BranchSummary; onClose(): void }): ReactNode {
  const { mutate } = useTask(async () => {
    const isAwaited = beginWaiting();
    await call('DELETE /branches/:id', { id: branch.id });
    if (isAwaited()) navigate('/branches', { replace: true });
  });
  return (
    <Confirm title={`Forget ${branch.name}?`} verb="Forget" onClose={onClose} onConfirm={() => mutate()}>
      Cadre stops listing it{isWatched(branch) && ' and watching its pull request'}. The git branch
      {branch.pullRequest && ', the pull request'} and its conversations stay.
    </Confirm>
  );
}

/** It stays, unlike its toast, and has the output of a check that failed. */
function Failure({ error }: { error: Error }): ReactNode {
  const output = messageOf(error.cause).split('\n\n').slice(1).join('\n\n');
  return (
    <div className="mt-2 w-full space-y-2">
      <Notice tone="bad">{error.message}</Notice>
      {output && <Output text={output} />}
    </div>
  );
}

export function BranchActions(page: BranchPage): ReactNode {
  const { branch, commits, behind, unpushed } = page;
  const [isOpening, setOpening] = useState(false);
  const [isForgetting, setForgetting] = useState(false);
  const { mutate, isPending, variables, error } = useTask(async (body: BranchAction) => {
    const { outcome } = await call('POST /branches/:id', { id: branch.id, body }).catch(rethrowInShort);
    toast(outcome);
    if (body.action !== 'pull-request') return;
    forgetKept(keptText(branch));
    setOpening(false);
  });
  const stateOf = (action: BranchAction['action'], isFit = true): { isBusy: boolean; disabled: boolean } => {
    const isBusy = isPending && variables?.action === action;
    return { isBusy, disabled: !isBusy && (isPending || !isFit) };
  };
  const hasWork = commits.length > 0;
  return (
    <Actions>
      {!isWatched(branch) && (
        <Button
          look={branch.pullRequest ? 'plain' : 'primary'}
          {...stateOf('pull-request', hasWork)}
          onClick={() => setOpening(true)}
        >
          Open pull request…
        </Button>
      )}
      {isWatched(branch) && unpushed > 0 && (
        <Button look="primary" {...stateOf('pull-request')} onClick={() => mutate({ action: 'pull-request' })}>
          Push {plural(unpushed, 'commit')}
        </Button>
      )}
      <Button
        title={`Merges ${nameOfBase(branch.base)} into it, through the gate`}
        {...stateOf('update')}
        onClick={() => mutate({ action: 'update' })}
      >
        Update from base {behind > 0 && <Badge>{behind} behind</Badge>}
      </Button>
      <Button
        title="Lands its work in your files, uncommitted, through the gate. That can be undone"
        {...stateOf('apply', hasWork)}
        onClick={() => mutate({ action: 'apply' })}
      >
        Apply to checkout
      </Button>
      <Applied {...page} />
      <Button look="quiet" className="sm:ml-auto" onClick={() => setForgetting(true)}>
        Forget…
      </Button>
      {error && !isOpening && <Failure error={error} />}
      {isOpening && (
        <PullRequestDialog branch={branch} isBusy={isPending} act={mutate} onClose={() => setOpening(false)} />
      )}
      {isForgetting && <ForgetDialog branch={branch} onClose={() => setForgetting(false)} />}
    </Actions>
  );
}
