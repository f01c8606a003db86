import { existsSync } from 'node:fs';
import { CadreError, type Change, messageOf, type Work } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { type Draft, newId } from '@cadre/store';
import type { Piece, Verdict } from '@cadre/workspace';
import { askUser } from '../safety/approvals.ts';
import type { Actor } from '../site/actor.ts';
import { currentTask } from '../team/tasks.ts';
import { clearRedCheckout, pinLanded, recordLandedAlong } from './changes.ts';
import type { Desk } from './desk.ts';
import { ALREADY_RED, conflictFeedback, hasRoundsLeft, redFeedback, summariseGate } from './gate.ts';
import { blankDraft, Manuscript } from './manuscript.ts';

/** What a draft needs so that its worktree will be set to this work. */
function continuing({ base, tree, conflicts = {} }: Work): Partial<Draft> {
  return { base, resetTo: tree, conflicts };
}

/** Work that is written in a worktree of its own, and reaches its target through the landing queue. */
export class InWorktree extends Manuscript {
  #desk: Promise<Desk> | undefined;

  /** Starts from the target as it is now, with held work on top if that is being taken up again. */
  static async begin(writer: Actor, target: Desk, held?: Change): Promise<InWorktree> {
    const { repository } = target;
    const [base, head] = await Promise.all([target.snapshot(), repository.head()]);
    const work = held?.work ? await repository.rebase(held.work, base) : { base, tree: base };
    const draft = {
      ...blankDraft(writer, target, true),
      ...continuing(work),
      head,
      ...(held && { changeId: held.id, touched: held.files }),
    };
    await writer.services.store.write((tx) => tx.drafts.add(draft));
    return new InWorktree(writer, draft);
  }

  desk(): Promise<Desk> {
    this.#desk ??= this.#claim();
    return this.#desk;
  }

  async change<Result>(path: string | undefined, job: () => Promise<Result>): Promise<Result> {
    const touched = this.touching(path);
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

  async #claim(): Promise<Desk> {
    const { conversationId, worktree, resetTo, base } = this.draft;
    const { desks } = this.writer.site;
    if (worktree && !resetTo && existsSync(worktree)) return desks.at(worktree);
    const tree = resetTo ?? base;
    if (!tree) throw new CadreError('workspace-error', 'The work has no tree to start from.');
    const claimed = await this.target.repository.worktrees.claim(conversationId, tree);
    await this.save({ worktree: claimed, resetTo: null });
    return desks.at(claimed);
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
    const tree = await this.target.repository.snapshot(directory, [
      ...this.draft.touched,
      ...children.flatMap(({ files }) => files),
    ]);
    const { base, conflicts } = this.draft;
    return { base: base ?? tree, tree, ...(Object.keys(conflicts).length > 0 && { conflicts }) };
  }

  async #submit(piece: Piece, settings: Settings, rounds: number): Promise<void> {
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
    await site.chore('releasing a worktree', () => site.desks.release(conversation.id));
  }
}
