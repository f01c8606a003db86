import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Change, type GateResult, messageOf, type Work } from '@cadre/protocol';
import type { Piece, Verdict, Worktree } from '@cadre/workspace';
import { type Actor, addressOf } from '../requests/actor.ts';
import { leaveNote, post } from '../requests/mail.ts';
import { notesWith } from '../requests/runs.ts';
import { trustedSettings } from '../requests/trust.ts';
import { renewBranchConfig } from './branch-config.ts';
import { amend, type Details, dropChange, type InWorktree, move, progressFrom } from './change.ts';
import { commitTerms } from './commit-message.ts';
import { compete } from './contest.ts';
import { gateOf } from './gate.ts';
import { bringsOtherBranch, otherBranchNotes } from './other-branch.ts';
import { forgetReviews, needsUser, review, thrownAway } from './review.ts';
import { askReviewers } from './reviewers.ts';
import type { Targets } from './targets.ts';
import {
  choiceNotes,
  conflictFeedback,
  conflictReason,
  isChoiceNote,
  redFeedback,
  redReason,
  reviewFeedback,
} from './wording.ts';

/** `sent-back`: its writer has mail that says why. */
export type Delivered = 'nothing' | 'landed' | 'sent-back' | 'held';

type Content = Pick<Change, 'files' | 'notes' | 'discards'> & { work: Work };

/** Takes what a writer has done from its worktree to its target, back to the writer, or to a ref. */
export class Delivery {
  readonly #writer: Actor;
  readonly #targets: Targets;
  readonly #worktree: Worktree;
  readonly #change: InWorktree;
  /** What its commands have built and git ignores. The gate runs without it. */
  #behind: string[] = [];
  #notes: string[] = [];

  constructor(writer: Actor, targets: Targets, worktree: Worktree, change: InWorktree) {
    this.#writer = writer;
    this.#targets = targets;
    this.#worktree = worktree;
    this.#change = change;
  }

  /** `catchUp` is told the changed files, and says whether it may have changed more. */
  async deliver(catchUp: (files: string[]) => Promise<boolean>): Promise<Delivered> {
    const { store, requestId: group, signal, seat, settings, id: runId } = this.#writer;
    const { id, head, branch, merges, contestId } = this.#change;
    const found = await this.#content();
    const content = (await catchUp(found.files)) ? await this.#content() : found;
    const { work, files } = content;
    // A merge counts even if it ends up changing no file.
    if (files.length === 0 && !merges) return this.#drop();
    const change = await store.write((tx) => move(tx, id, 'submit', { ...content, runId, ref: null, reason: null }));
    const { queue, worktree: parent, willReceive } = await this.#targets.targetOf(this.#writer);
    await willReceive?.(this.#change.progress.written);
    const commit = commitTerms(this.#writer, this.#targets, change, work);
    const submit = async (verifyOnly: boolean): Promise<Verdict> => {
      const place = !parent && (branch ? commit : { position: head ?? '' });
      const gate = !parent || verifyOnly ? await this.#gate() : undefined;
      return seat.wait(queue.submit({ id, group, work, signal, verifyOnly, gate, ...place }, files));
    };
    await renewBranchConfig(this.#writer, this.#targets);
    const hasReviewers = (): boolean => !parent && !merges && settings().config.agent.reviewers.length > 0;
    // In its parent's work, nothing would show where these files came from.
    const isForUser = (!parent || bringsOtherBranch(change)) && (await needsUser(this.#writer, change));
    const verdict = await submit(isForUser || hasReviewers() || contestId !== null);
    if (verdict.kind !== 'green') return this.#heed(verdict, work);

    queue.withdraw(id);
    const gate = verdict.gate ?? null;
    await store.write((tx) => amend(tx, id, { gate }));
    if (contestId && !(await compete(this.#writer, id, contestId))) return this.#shelve(work);
    const objection =
      (hasReviewers() ? await this.#passReviewers(work, verdict.merged) : undefined) ??
      (isForUser ? await this.#passUser(change, work, gate) : undefined);
    return objection ?? this.#heed(await submit(false), work);
  }

  /** Keeps the work of a writer that cannot go on. Held work that was only looked at stays held as it was. */
  async putAside(reason: string): Promise<Delivered> {
    const { id, progress } = this.#change;
    const stay = (details: Details): Promise<Delivered> =>
      this.#writer.store.write((tx) => move(tx, id, 'hold', details)).then(() => 'held');
    if (progress.isOnlyRead) return stay({ progress: null });
    try {
      const { work, ...content } = await this.#content();
      if (content.files.length > 0) return await this.#hold(work, { ...content, reason, gate: null });
      return await this.#drop();
    } catch (error) {
      return stay({ reason: this.#stranded(reason, error), gate: null });
    }
  }

  async dropIfEmpty(): Promise<Delivered | undefined> {
    const { base, written } = this.#change.progress;
    if (this.#change.merges || (await this.#worktree.files.snapshot(written)) !== base) return undefined;
    await this.#content();
    return this.#drop();
  }

  async #content(): Promise<Content> {
    const { base, written, conflicts, mayHaveReverted } = this.#change.progress;
    const { branch, merges } = this.#change;
    const { work, files, notes, behind } = await this.#worktree.result(
      { base, conflicts },
      written,
      merges ?? undefined,
    );
    this.#behind = behind;
    // What a file tool alone has taken back, the agent has seen and meant.
    const suspects = files.filter(
      (path) => mayHaveReverted || !written.includes(path) || !existsSync(join(this.#worktree.directory, path)),
    );
    const lost =
      suspects.length > 0 && !branch ? await thrownAway(this.#writer, this.#targets, work, mayHaveReverted) : [];
    const discards = lost.filter((path) => suspects.includes(path));
    const { repository } = this.#targets;
    const switched = await otherBranchNotes(repository, this.#worktree, this.#change, files);
    const choices = this.#change.notes.filter(isChoiceNote);
    this.#notes = [...switched, ...choices, ...notes, ...(await repository.lostTests(work))];
    return { work, files, discards, notes: this.#notes };
  }

  /** What has become of the work, unless they approve it. */
  async #passReviewers(work: Work, merged: Work): Promise<Delivered | undefined> {
    const opinion = await askReviewers(this.#writer, this.#targets, this.#change.id, work.tree, merged);
    if (opinion.kind === 'approved') return undefined;
    const details = { reason: opinion.reason, rounds: this.#change.rounds + Number(opinion.kind === 'rejected') };
    const isLast = opinion.kind === 'failed' || details.rounds >= this.#writer.settings().config.agent.verifyMaxRounds;
    return isLast ? this.#hold(work, details) : this.#sendBack(reviewFeedback(opinion.findings), details);
  }

  async #passUser(change: Change, work: Work, gate: GateResult | null): Promise<Delivered | undefined> {
    const { decision, reason } = await review(this.#writer, change, gate ?? undefined);
    if (decision !== 'deny') return void (await this.#writer.store.write((tx) => move(tx, change.id, 'submit')));
    return reason?.trim()
      ? this.#sendBack(`The user reviewed your work and asks for changes: ${reason}`, { reason })
      : this.#hold(work, { reason: 'The user did not land it.' });
  }

  /** The settings are read when the gate is about to run, and again before the files are written. */
  async #gate(): Promise<Piece['gate']> {
    const { store, requestId } = this.#writer;
    await trustedSettings(this.#writer);
    if ((await store.read.requests.get(requestId)).skipGate) return undefined;
    return gateOf(this.#writer, this.#targets);
  }

  async #heed(verdict: Verdict, work: Work): Promise<Delivered> {
    if (verdict.kind === 'landed' || verdict.kind === 'green') {
      await this.#tellOfBehind();
      return 'landed';
    }
    if (verdict.kind === 'blocked') return this.#hold(work, { reason: verdict.reason, gate: verdict.gate ?? null });
    const { merged } = verdict;
    const most = this.#writer.settings().config.agent.verifyMaxRounds;
    const goingOn = { work: merged, progress: { ...this.#change.progress, ...progressFrom(merged) } };
    if (verdict.kind === 'conflict') {
      // Losing a race costs no round; leaving a conflict as it was, or bringing one, does.
      const isLeftOver = verdict.files.some((path) => ['', work.conflicts?.[path]].includes(merged.conflicts?.[path]));
      const details = {
        rounds: this.#change.rounds + Number(isLeftOver),
        gate: null,
        reason: conflictReason(merged),
        notes: [...new Set([...this.#notes, ...choiceNotes(merged)])],
      };
      return details.rounds < most
        ? this.#sendBack(conflictFeedback(merged), { ...details, ...goingOn })
        : this.#hold(work, details);
    }
    const { gate, baseline } = verdict;
    const details = { rounds: this.#change.rounds + 1, gate, reason: redReason(gate, baseline) };
    // A checkout that was red already is worth one more try at most.
    if (details.rounds >= Math.min(most, baseline ? 2 : most)) return this.#hold(merged, details);
    await this.#giveWay();
    return this.#sendBack(redFeedback(gate, baseline, this.#behind), { ...details, ...goingOn });
  }

  async #sendBack(text: string, details: Details): Promise<Delivered> {
    await this.#writer.store.write(async (tx) => {
      await forgetReviews(tx, await move(tx, this.#change.id, 'reopen', details));
      await post(tx, addressOf(this.#writer), { source: 'gate', text });
    });
    return 'sent-back';
  }

  /** Its worktree is given up only once a ref holds it. */
  async #hold(work: Work, details: Details): Promise<Delivered> {
    const { store } = this.#writer;
    const { id } = this.#change;
    const { repository } = this.#targets;
    // Stored before git is asked for anything, so that the queue's next batch knows of this work.
    await store.write(async (tx) => forgetReviews(tx, await move(tx, id, 'hold', { ...details, work })));
    await this.#giveWay();
    const outcome = await repository.pin('held', id, work).then(
      (pinned): Details => ({ ...pinned, progress: null }),
      (error): Details => ({ reason: this.#stranded(details.reason ?? '', error) }),
    );
    const now = await store.write(async (tx) => {
      const change = await tx.changes.get(id);
      return change.status === 'held' ? amend(tx, id, outcome) : change;
    });
    if (now.status !== 'landed' || !now.work) return 'held';
    // It has landed with a sibling's work meanwhile.
    await repository.pin('landed', id, now.work);
    return 'landed';
  }

  async #shelve(work: Work): Promise<Delivered> {
    const delivered = await this.#hold(work, { reason: 'Another attempt was chosen.' });
    await this.#writer.store.write(async (tx) => {
      const { id, status, progress, order } = await tx.changes.get(this.#change.id);
      if (status === 'held' && !progress && !order) await move(tx, id, 'shelve');
    });
    return delivered;
  }

  /** For work that changes nothing. An earlier version of it stays pinned, and its notes go to the run. */
  async #drop(): Promise<Delivered> {
    const { store, id: runId } = this.#writer;
    const { id, work } = this.#change;
    await this.#giveWay();
    const pinned = work && (await this.#targets.repository.pin('landed', id, work));
    await store.write(async (tx) => {
      await dropChange(tx, id, pinned?.work);
      if (this.#notes.length > 0) await tx.runs.update(runId, { notes: await notesWith(tx, runId, this.#notes) });
    });
    await this.#tellOfBehind();
    return 'nothing';
  }

  /** A colleague would go on thinking that the files are there. Build output is simply made again. */
  async #tellOfBehind(): Promise<void> {
    if (this.#writer.conversation.parentId || this.#behind.every((path) => path.endsWith('/'))) return;
    const letter = { source: 'notice', text: this.#notes.join(' ') } as const;
    await this.#writer.store.write((tx) => leaveNote(tx, addressOf(this.#writer), letter));
  }

  /** It is not coming back with a resolved conflict, so others need not wait for it. */
  async #giveWay(): Promise<void> {
    (await this.#targets.targetOf(this.#writer)).queue.withdraw(this.#change.id);
  }

  #stranded(reason: string, error: unknown): string {
    const { directory } = this.#worktree;
    const fate = existsSync(directory)
      ? `so its files stay in ${directory}`
      : 'so its edits are gone. Retry it to have them made again';
    return `${reason} It could not be saved to a ref (${messageOf(error)}), ${fate}.`;
  }
}
