import { type Change, type GateResult, messageOf, type Work } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { newId } from '@cadre/store';
import { type Gate, runGate } from '@cadre/workspace';
import { clearRedCheckout, pinLanded } from './changes.ts';
import type { Desk } from './desk.ts';
import { ALREADY_RED, gateOutput, hasRoundsLeft, redFeedback, summariseGate } from './gate.ts';
import { Manuscript } from './manuscript.ts';

type Content = Pick<Change, 'work' | 'files'>;

/**
 * Work that is written straight into its target. The target is snapshotted around each change, so that what
 * the user or another writer does in between is never taken for this work, nor lost when it is undone.
 */
export class InPlace extends Manuscript {
  async desk(): Promise<Desk> {
    return this.target;
  }

  async change<Result>(path: string | undefined, job: () => Promise<Result>): Promise<Result> {
    const touched = this.touching(path);
    await this.save({ ...(await this.#measure(touched)), touched, midChange: true });
    const result = await job();
    await this.save({ ...(await this.#measure(touched)), midChange: false });
    return result;
  }

  async deliver(settings: Settings): Promise<void> {
    const content = await this.#content();
    if (content.work && content.files.length === 0) return this.closeEmpty();
    const gate = await this.gate(settings);
    if (!gate) return this.#leave(content, undefined, null);
    const result = await this.#verify(content, gate);
    if (result.status === 'green') return this.#leave(content, result, null);

    const rounds = ((await this.stored())?.rounds ?? 0) + 1;
    if (result.status !== 'red') return this.#leave(content, result, summariseGate(result));
    const alreadyRed = await this.#wasRed(content.work, gate);
    const reason = `${summariseGate(result)}${alreadyRed ? ` ${ALREADY_RED}` : ''}`;
    if (!hasRoundsLeft(settings, rounds, alreadyRed)) return this.#leave({ ...content, rounds }, result, reason);
    await this.reopen(redFeedback(result, alreadyRed, false), { gate: result, rounds, reason });
  }

  async abandon(reason: string, settings?: Settings): Promise<void> {
    let content: Content = { work: null, files: this.draft.touched };
    let result: GateResult | undefined;
    let problem = '';
    try {
      content = await this.#content();
      if (content.work && content.files.length === 0) return await this.closeEmpty();
      const gate = settings && (await this.gate(settings));
      result = gate && (await this.#verify(content, gate));
    } catch (error) {
      problem = ` ${messageOf(error)}`;
    }
    await this.#leave(
      content,
      result,
      `${reason} Its edits stay, unfinished${result ? '' : ' and unchecked'}.${problem}`,
    );
  }

  /** The target now, and the same without this work. */
  async #measure(touched: string[]): Promise<{ base: string; seen: string } | undefined> {
    const { repository } = this.writer.site;
    if (!repository) return undefined;
    const now = await repository.snapshot(this.target.directory, touched);
    const { base, seen, midChange } = this.draft;
    if (!base || !seen || base === seen) return { base: midChange && base ? base : now, seen: now };
    if (midChange || now === seen) return { base, seen: now };

    const others = await repository.rebase({ base: seen, tree: now }, base);
    const overlapping = Object.keys(others.conflicts ?? {});
    return {
      base: overlapping.length > 0 ? await repository.overlay(others.tree, base, overlapping) : others.tree,
      seen: now,
    };
  }

  async #content(): Promise<Content> {
    const measured = await this.#measure(this.draft.touched);
    if (!measured) return { work: null, files: this.draft.touched };
    await this.save({ ...measured, midChange: false });
    const work = { base: measured.base, tree: measured.seen };
    return { work, files: await this.target.repository.changedFiles(work) };
  }

  async #verify(content: Content, gate: Gate): Promise<GateResult> {
    const { requestId, signal, site } = this.writer;
    const { id } = await this.show({ ...content, status: 'verifying' });
    if (content.work)
      return this.target.queue.verifyInPlace({ id, group: requestId, work: content.work, gate, signal });
    const event = { id: newId(), changeIds: [id] };
    await site.desks.announceGate({ ...event, result: null });
    const result = await runGate(gate, this.target.directory, undefined, signal);
    await site.desks.announceGate({ ...event, result });
    return result;
  }

  async #wasRed(work: Work | null, gate: Gate): Promise<boolean> {
    const { requestId, signal } = this.writer;
    return work
      ? this.target.queue.isRed(work.base, { id: this.draft.changeId, group: requestId, work, gate, signal })
      : false;
  }

  /** Its edits stay whatever the gate said. If it said no, the request has left the checkout failing. */
  async #leave(content: Content & Partial<Change>, gate: GateResult | undefined, reason: string | null): Promise<void> {
    const { requestId, site, conversation } = this.writer;
    const { work, files } = content;
    const isShown = files.length > 0 || gate !== undefined;
    if (work) await pinLanded(site, [{ id: this.draft.changeId, work }]);
    const change = { ...content, status: this.isOutermost ? 'landed' : 'merged', gate: gate ?? null, reason } as const;
    await this.close(isShown ? change : undefined, (tx) => {
      if (!gate || gate.status === 'green') return clearRedCheckout(tx, requestId, gate);
      const undo = work ? ` \`cadre changes undo ${this.draft.changeId}\` takes them back.` : '';
      const message = `${reason} The edits of ${conversation.agentId} are still in the checkout.${undo}\n\n${gateOutput(gate, 2000)}`;
      return tx.requests.update(requestId, { error: { code: 'verify-failed', message } });
    });
  }
}
