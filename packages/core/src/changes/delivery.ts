import type { GateResult, Question, Work } from '@cadre/protocol';
import { messageOf } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Piece, Verdict, Worktree } from '@cadre/workspace';
import { listed } from '../base/text.ts';
import type { Actor } from '../requests/actor.ts';
import { addressOf } from '../requests/actor.ts';
import { askUser } from '../requests/approvals.ts';
import { post } from '../requests/mail.ts';
import { trustedSettings } from '../requests/trust.ts';
import type { Details, InWorktree } from './change.ts';
import { amend, move, progressFrom } from './change.ts';
import { gateFor } from './gate.ts';
import type { Targets } from './targets.ts';
import { conflictFeedback, redFeedback, redReason } from './wording.ts';

/** `sent-back`: its writer has mail that says why. */
export type Delivered = 'nothing' | 'landed' | 'sent-back' | 'held';

/** Takes what a writer has done from its worktree to its target, back to the writer, or to a ref. */
export class Delivery {
  readonly #writer: Actor;
  readonly #targets: Targets;
  readonly #worktree: Worktree;
  readonly #change: InWorktree;

  constructor(writer: Actor, targets: Targets, worktree: Worktree, change: InWorktree) {
    this.#writer = writer;
    this.#targets = targets;
    this.#worktree = worktree;
    this.#change = change;
  }

  /** `onNote` gets what the user should know of work that came to no change. */
  async deliver(onNote: (note: string) => void): Promise<Delivered> {
    const { store, conversation, requestId, signal, seat, id: runId } = this.#writer;
    const { id, head, progress } = this.#change;
    const { repository } = this.#targets;
    const [{ work, files, notes }, behind] = await Promise.all([
      this.#result(),
      this.#worktree.leftBehind(progress.written),
    ]);
    if (behind.length > 0) notes.push(`Git ignores these new files, so they did not land: ${listed(behind, 10)}.`);
    if (files.length === 0) {
      for (const note of notes) onNote(note);
      return this.drop();
    }
    notes.push(...(await repository.lostTests(work)));
    const { rounds } = await store.write((tx) =>
      move(tx, id, 'submit', { work, files, notes, runId, ref: null, reason: null }),
    );

    const parent = await this.#targets.parentOf(conversation, requestId);
    const { queue } = parent ?? this.#targets.checkout;
    const piece: Piece = {
      id,
      group: requestId,
      work,
      signal,
      ...(!parent && { position: head ?? '', gate: await this.#gate() }),
    };
    try {
      const question = parent ? undefined : await this.#questionAbout(work, files);
      let verdict = await seat.wait(queue.submit({ ...piece, verifyOnly: question !== undefined }, files));
      if (verdict.kind === 'green' && question) {
        queue.withdraw(id);
        const refusal = await this.#ask(question, work, verdict.gate);
        if (refusal) return refusal;
        await trustedSettings(this.#writer);
        verdict = await seat.wait(queue.submit(piece, files));
      }
      const delivered = await this.#heed(verdict, work, rounds);
      if (verdict.kind !== 'conflict' || delivered === 'held') queue.withdraw(id);
      return delivered;
    } catch (error) {
      queue.withdraw(id);
      throw error;
    }
  }

  /** Keeps the work of a writer that cannot go on. Held work that was only looked at stays held for its own reason. */
  async putAside(reason: string): Promise<Delivered> {
    const { id, progress, work: earlier } = this.#change;
    await this.#withdraw();
    if (progress.isOnlyRead && earlier && (await this.isUntouched(earlier.tree))) return this.#hold(earlier, {});
    try {
      const { work, files, notes } = await this.#result();
      return files.length > 0 ? await this.#hold(work, { reason, files, notes, gate: null }) : await this.drop();
    } catch (error) {
      await this.#writer.store.write((tx) =>
        move(tx, id, 'hold', { reason: this.#stranded(reason, error), gate: null }),
      );
      return 'held';
    }
  }

  async isUntouched(tree = this.#change.progress.base): Promise<boolean> {
    return (await this.#worktree.files.snapshot(this.#change.progress.written)) === tree;
  }

  /** For work that changes nothing. An earlier version of it stays pinned. */
  async drop(): Promise<Delivered> {
    const { id, work } = this.#change;
    await this.#withdraw();
    const pinned = work && (await this.#targets.repository.pin('landed', id, work));
    await this.#writer.store.write(async (tx) => {
      await move(tx, id, 'discard', {
        progress: null,
        ref: null,
        reason: 'Its writer took the edits back.',
        work: pinned?.work ?? null,
      });
      if (!work) await tx.changes.remove({ id });
    });
    return 'nothing';
  }

  async #withdraw(): Promise<void> {
    const { conversation, requestId } = this.#writer;
    ((await this.#targets.parentOf(conversation, requestId)) ?? this.#targets.checkout).queue.withdraw(this.#change.id);
  }

  async #result(): Promise<{ work: Work; files: string[]; notes: string[] }> {
    const { base, written, conflicts: handed } = this.#change.progress;
    const { work: found, refused } = await this.#worktree.result(base, written);
    const conflicts = { ...found.conflicts, ...handed };
    const work = { ...found, ...(Object.keys(conflicts).length > 0 && { conflicts }) };
    const notes =
      refused.length > 0 ? [`Only the user changes these settings, so they did not land: ${listed(refused, 10)}.`] : [];
    return { work, files: await this.#targets.repository.changedFiles(work), notes };
  }

  /** The settings are read when the gate is about to run, and again before the files are written. */
  async #gate(): Promise<Piece['gate']> {
    const { store, conversation, requestId, settings } = this.#writer;
    await trustedSettings(this.#writer);
    if ((await store.read.requests.get(requestId)).skipGate) return undefined;
    return () => gateFor(this.#targets.around, store.read, conversation, settings());
  }

  /** What the user is asked before green work lands, if anything. */
  async #questionAbout(work: Work, files: string[]): Promise<Question | undefined> {
    const { store, requestId, settings } = this.#writer;
    const isReviewed = settings().config.agent.landing === 'review';
    if (!isReviewed && (await store.read.requests.get(requestId)).approveAll) return undefined;
    const discards = await this.#thrownAway(work, files);
    if (!isReviewed && discards.length === 0) return undefined;
    return { kind: 'landing', changeId: this.#change.id, files, ...(discards.length > 0 && { discards }) };
  }

  /** The uncommitted edits that a command has thrown away, less those that this conversation had made itself. */
  async #thrownAway(work: Work, files: string[]): Promise<string[]> {
    const { store, conversation } = this.#writer;
    const { written, reverted = [] } = this.#change.progress;
    if (reverted.length === 0 && files.every((path) => written.includes(path))) return [];
    const family = await store.read.conversations.all({ rootId: conversation.rootId });
    const landed = await store.read.changes.all({ conversationId: family.map(({ id }) => id), status: 'landed' });
    const earlier = (path: string): Work[] =>
      landed
        .toSorted((a, b) => a.updatedAt - b.updatedAt)
        .flatMap((change) => (change.files.includes(path) && change.work) || []);
    const lost = await this.#targets.repository.thrownAway(work, earlier);
    return [...new Set([...lost, ...reverted.filter((path) => files.includes(path))])];
  }

  /** Undefined when the user lands it. A denial with a reason asks for changes; one without holds the work. */
  async #ask(question: Question, work: Work, gate: GateResult | undefined): Promise<Delivered | undefined> {
    const { store } = this.#writer;
    const { id } = this.#change;
    const key = `${id}:${work.tree}`;
    await store.write((tx) => move(tx, id, 'offer', { gate: gate ?? null }));
    const answer = await askUser(this.#writer, key, question);
    if (answer.decision !== 'deny') return void (await store.write((tx) => move(tx, id, 'submit')));
    const reason = answer.reason?.trim();
    if (!reason) return this.#hold(work, { reason: 'The user did not land it.' });
    return this.#sendBack(`The user reviewed your work and asks for changes: ${reason}`, { reason });
  }

  #heed(verdict: Verdict, work: Work, earlierRounds: number): Promise<Delivered> | Delivered {
    const most = this.#writer.settings().config.agent.verifyMaxRounds;
    const goingOn = (merged: Work): Details => ({
      work: merged,
      progress: { ...this.#change.progress, ...progressFrom(merged, this.#change.progress.written) },
    });
    switch (verdict.kind) {
      case 'landed':
      case 'green':
        return 'landed';
      case 'blocked':
        return this.#hold(work, { reason: verdict.reason, gate: verdict.gate ?? null });
      case 'conflict': {
        // Losing a race costs no round; leaving a conflict as it was does.
        const rounds = earlierRounds + Number(verdict.files.some((path) => isLeftOver(path, work, verdict.merged)));
        const details = { rounds, gate: null, reason: `It has conflicts in ${listed(verdict.files)}.` };
        if (rounds >= most) return this.#hold(work, details);
        return this.#sendBack(conflictFeedback(verdict.files), { ...details, ...goingOn(verdict.merged) });
      }
      case 'red': {
        const { gate, baseline, merged } = verdict;
        const details = { rounds: earlierRounds + 1, gate, reason: redReason(gate, baseline) };
        // A checkout that was red already is worth one more try at most.
        if (details.rounds >= Math.min(most, baseline ? 2 : most)) return this.#hold(merged, details);
        return this.#sendBack(redFeedback(gate, baseline), { ...details, ...goingOn(merged) });
      }
    }
  }

  async #sendBack(text: string, details: Details): Promise<Delivered> {
    await this.#writer.store.write(async (tx) => {
      await move(tx, this.#change.id, 'reopen', details);
      await this.#forgetQuestions(tx);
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
    const { reason } = await store.write(async (tx) => {
      await this.#forgetQuestions(tx);
      return move(tx, id, 'hold', { ...details, work });
    });
    const outcome = await repository.pin('held', id, work).then(
      (pinned): Details => ({ ...pinned, progress: null }),
      (error): Details => ({ reason: this.#stranded(reason, error) }),
    );
    const now = await store.write(async (tx) => {
      const change = await tx.changes.get(id);
      return change.status === 'held' ? amend(tx, id, outcome) : change;
    });
    // It has landed with a sibling's work meanwhile.
    if (now.status === 'landed' && now.work) await repository.pin('landed', id, now.work);
    return now.status === 'landed' ? 'landed' : 'held';
  }

  #stranded(reason: string | null, error: unknown): string {
    return `${reason} It could not be saved to a ref (${messageOf(error)}), so its files stay in ${this.#worktree.directory}.`;
  }

  /** If the same tree comes again, the user is asked again. */
  async #forgetQuestions(tx: Records): Promise<void> {
    for (const { id, question, status } of await tx.approvals.all({
      conversationId: this.#writer.conversation.id,
      status: ['pending', 'answered'],
    })) {
      if (question.kind !== 'landing' || question.changeId !== this.#change.id) continue;
      await tx.approvals.update(id, { key: id, ...(status === 'pending' && { status: 'withdrawn' }) });
    }
  }
}

/** Whether a conflict is the one that the writer was handed or brought, and no new one. */
function isLeftOver(path: string, submitted: Work, merged: Work): boolean {
  const print = merged.conflicts?.[path];
  return print === '' || print === submitted.conflicts?.[path];
}
