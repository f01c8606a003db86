import { existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CadreError, type Change, messageOf, type Work } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { type Draft, newId } from '@cadre/store';
import type { Piece, Verdict } from '@cadre/workspace';
import { addressOf } from '../run/active-run.ts';
import { post } from '../run/mail.ts';
import { askUser } from '../safety/approvals.ts';
import type { Actor } from '../site/actor.ts';
import { currentTask } from '../team/tasks.ts';
import { clearRedCheckout, pinLanded, recordLandedAlong, updateChange, workToTakeUp } from './changes.ts';
import type { Desk } from './desk.ts';
import { ALREADY_RED, conflictFeedback, hasRoundsLeft, redFeedback, summariseGate } from './gate.ts';
import { blankDraft, type Deed, Manuscript } from './manuscript.ts';

const WORKTREE_LOST =
  'Your workspace was deleted from outside, with your unsubmitted edits, and has been made anew. Make them again.';

/** What a draft needs so that its worktree will be set to this work. */
function continuing({ base, tree, conflicts = {} }: Work): Partial<Draft> {
  return { base, resetTo: tree, conflicts };
}

/** Work that is written in a worktree of its own, and reaches its target through the landing queue. */
export class InWorktree extends Manuscript {
  #desk: Promise<Desk> | undefined;

  /** Starts from the target as it is now, with held work on top if that is being taken up again. */
  static async begin(writer: Actor, target: Desk): Promise<InWorktree> {
    const { store } = writer.services;
    const held = await workToTakeUp(store.read, writer.conversation.id);
    const { repository } = target;
    const [base, head] = await Promise.all([target.snapshot(), repository.head()]);
    const work = held?.work ? await repository.rebase(held.work, base) : { base, tree: base };
    const draft = {
      ...blankDraft(writer.conversation.id, target.directory, true),
      ...continuing(work),
      head,
      ...(held && { changeId: held.id, touched: held.files }),
    };
    await store.write(async (tx) => {
      await tx.drafts.add(draft);
      if (held) await updateChange(tx, held.id, { status: 'reopened' });
    });
    return new InWorktree(writer, draft);
  }

  desk(): Promise<Desk> {
    this.#desk ??= this.#claim();
    return this.#desk;
  }

  async change<Result>(deed: Deed, job: () => Promise<Result>): Promise<Result> {
    if (deed.outlasts) this.writer.site.desks.keepReserved(this.draft.conversationId);
    const touched = this.touching(deed);
    if (touched !== this.draft.touched) await this.save({ touched });
    return job();
  }

  async deliver(settings: Settings): Promise<void> {
    const { requestId, signal, services, conversation } = this.writer;
    const task = await currentTask(services.store.read, conversation.id);
    if (task?.blocked) return this.abandon(`Its task is blocked: ${task.blocked}`);
    const work = await this.#work();
    if (work.tree === work.base) return this.#release(this.closeEmpty());

    const { repository } = this.target;
    const { changeId: id, head } = this.draft;
    const [files] = await Promise.all([repository.changedFiles(work), repository.keep('draft', id, work)]);
    const { rounds } = await this.show({ status: 'verifying', work, files, ref: null, reason: null });
    const piece = {
      id,
      group: requestId,
      work,
      signal,
      ...(this.isOutermost && { gate: await this.gate(settings), head: head ?? undefined }),
    };
    const verifyOnly = this.isOutermost && settings.config.agent.landing === 'review';
    await this.#submit({ ...piece, verifyOnly }, settings, rounds + 1);
  }

  async abandon(reason: string): Promise<void> {
    try {
      const work = await this.#work();
      if (work.tree === work.base) return await this.#release(this.closeEmpty());
      await this.#hold(work, { reason, gate: null, files: await this.target.repository.changedFiles(work) });
    } catch (error) {
      // Nothing proves that the work is safe elsewhere, so the worktree and the draft both stay.
      const { worktree, touched } = this.draft;
      if (!worktree && !(await this.stored())) return this.close(undefined);
      const kept = `It could not be saved to a ref (${messageOf(error)}), so its files stay in ${worktree}.`;
      await this.show({
        status: 'held',
        reason: `${reason} ${kept}`,
        gate: null,
        ...(touched.length > 0 && { files: touched }),
      });
    }
  }

  get #base(): string {
    if (!this.draft.base) throw new CadreError('workspace-error', 'The work has no tree to start from.');
    return this.draft.base;
  }

  async #claim(): Promise<Desk> {
    const { conversationId, worktree, resetTo } = this.draft;
    const { site, services, conversation } = this.writer;
    if (worktree && !resetTo && existsSync(worktree)) return site.desks.at(worktree);
    const tree = resetTo ?? (await this.stored())?.work?.tree ?? this.#base;
    const claimed = await this.target.repository.worktrees.claim(conversationId, tree, this.#base);
    // Git keeps no empty folder, and a new project may be one.
    mkdirSync(join(claimed, relative(conversation.checkout, conversation.project)), { recursive: true });
    if (!resetTo)
      await services.store.write((tx) => post(tx, addressOf(this.writer), { source: 'gate', text: WORKTREE_LOST }));
    await this.save({ worktree: claimed, resetTo: null });
    return site.desks.at(claimed);
  }

  async #work(): Promise<Work> {
    const { directory } = await this.desk();
    const { services, requestId } = this.writer;
    const earlier = await this.stored();
    if (earlier?.status === 'landed' && earlier.work) {
      // What it submitted before has landed with a sibling's work; only what it has done since is new.
      await this.save({ changeId: newId(), base: earlier.work.tree });
    }
    const children = await services.store.read.changes.all({ requestId, status: 'merged' });
    const { conflicts, touched } = this.draft;
    const work = await this.target.repository.workIn(directory, this.#base, [
      ...touched,
      ...children.flatMap(({ files }) => files),
    ]);
    return { ...work, ...(Object.keys(conflicts).length > 0 && { conflicts }) };
  }

  async #submit(piece: Piece, settings: Settings, rounds: number): Promise<void> {
    await this.writer.site.desks.announceIfHeld(this.target, this.writer);
    const verdict = await this.writer.presence.wait(this.target.submit(piece));
    switch (verdict.kind) {
      case 'landed':
        return this.#landed(piece, verdict);
      case 'green':
        return (await this.#review(piece, verdict))
          ? this.#submit({ ...piece, verifyOnly: false }, settings, rounds)
          : undefined;
      case 'blocked':
        return this.#hold(piece.work, { reason: verdict.reason, gate: verdict.gate ?? null });
      case 'conflict': {
        const change = {
          rounds,
          gate: null,
          reason: `It conflicts with other changes to ${verdict.files.join(', ')}.`,
        };
        if (!hasRoundsLeft(settings, rounds, false)) return this.#hold(piece.work, change);
        return this.#sendBack(conflictFeedback(verdict.files), verdict.merged, change);
      }
      case 'red': {
        const { gate, alreadyRed, merged } = verdict;
        const change = { rounds, gate, reason: `${summariseGate(gate)}${alreadyRed ? ` ${ALREADY_RED}` : ''}` };
        if (!hasRoundsLeft(settings, rounds, alreadyRed)) return this.#hold(merged, change);
        return this.#sendBack(redFeedback(gate, alreadyRed, true), merged, change);
      }
    }
  }

  /** True when the user lands it. A denial with a reason asks for changes; one without holds the work. */
  async #review({ id, work }: Piece, { gate }: Extract<Verdict, { kind: 'green' }>): Promise<boolean> {
    const { files, rounds } = await this.show({ status: 'review', gate: gate ?? null });
    const key = `${this.writer.id}:${work.tree}:${rounds}`;
    const answer = await askUser(this.writer, key, { kind: 'landing', changeId: id, files });
    if (answer.decision !== 'deny') return true;
    const reason = answer.reason?.trim();
    if (reason)
      await this.reopen(`The user reviewed your work and asks for changes: ${reason}`, { reason, rounds: rounds + 1 });
    else await this.#hold(work, { reason: 'The user did not land it.' });
    return false;
  }

  async #landed(piece: Piece, { gate, along }: Extract<Verdict, { kind: 'landed' }>): Promise<void> {
    const { site, requestId } = this.writer;
    await this.close({ status: this.isOutermost ? 'landed' : 'merged', gate: gate ?? null }, async (tx) => {
      await clearRedCheckout(tx, requestId, gate);
      for (const sibling of along) await recordLandedAlong(tx, sibling, gate);
    });
    await this.#release(pinLanded(site, [piece, ...along]));
  }

  async #sendBack(feedback: string, merged: Work, change: Partial<Change>): Promise<void> {
    await this.reopen(feedback, { ...change, work: merged }, continuing(merged));
    this.#desk = undefined;
  }

  async #hold(work: Work, change: Partial<Change>): Promise<void> {
    // Stored before git is asked for anything, so that the queue's next batch knows of this work.
    await this.show({ ...change, work, status: 'held' });
    const ref = await this.target.repository.keep('held', this.draft.changeId, work);
    const landedMeanwhile = (await this.stored())?.status === 'landed';
    await this.#release(this.close(landedMeanwhile ? undefined : { ref }));
    if (landedMeanwhile) await pinLanded(this.writer.site, [{ id: this.draft.changeId, work }]);
  }

  /** The worktree goes back only after its work is provably elsewhere. */
  async #release(secured: Promise<void>): Promise<void> {
    await secured;
    const { site, conversation } = this.writer;
    await site.desks.release(conversation.id);
  }
}
