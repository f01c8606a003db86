import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Change, type GateResult, messageOf, type Work } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { newId } from '@cadre/store';
import { type Gate, hasChangedSince, runGate } from '@cadre/workspace';
import { clearRedCheckout, pinLanded, recordLandedAlong } from './changes.ts';
import type { Desk } from './desk.ts';
import { ALREADY_RED, gateOutput, hasRoundsLeft, redFeedback, summariseGate } from './gate.ts';
import { type Deed, Manuscript } from './manuscript.ts';
import { measure } from './measure.ts';

const AT_ONCE_MS = 10;

type Content = Pick<Change, 'work' | 'files'>;

/**
 * Work that is written straight into its target. The target is measured around each change, so that what
 * the user or another writer does in between is never taken for this work, nor lost when it is undone.
 */
export class InPlace extends Manuscript {
  #measuredAt = 0;

  async desk(): Promise<Desk> {
    return this.target;
  }

  async change<Result>(deed: Deed, job: () => Promise<Result>): Promise<Result> {
    const touched = this.touching(deed);
    if (!this.#isMeasuredFor(deed)) await this.#measure(this.#leftByCrash(), touched);
    const { seen, unmeasuredFrom } = this.draft;
    // Until a command is seen to end, it may be changing the target unmeasured.
    await this.save({
      touched,
      writing: deed.path ?? null,
      unmeasuredFrom: deed.path ? unmeasuredFrom : (unmeasuredFrom ?? seen),
    });
    try {
      return await job();
    } finally {
      await this.#measure(deed.path ? [deed.path] : 'all');
      if (!deed.path && !deed.outlasts) await this.save({ unmeasuredFrom });
    }
  }

  async deliver(settings: Settings): Promise<void> {
    let content = await this.#content();
    if (!(await this.#mayHaveChanged(content))) return this.closeEmpty();
    const gate = await this.gate(settings);
    if (!gate) return this.#leave(content, undefined, null);
    if (await this.#landHeldWork(content, gate)) content = await this.#content();
    const result = await this.#verify(content, gate);
    if (result.status === 'green') return this.#leave(content, result, null);

    const rounds = ((await this.stored())?.rounds ?? 0) + 1;
    if (result.status !== 'red') return this.#leave(content, result, summariseGate(result));
    const alreadyRed = await this.#wasRed(content, gate, result);
    const reason = `${summariseGate(result)}${alreadyRed ? ` ${ALREADY_RED}` : ''}`;
    if (!hasRoundsLeft(settings, rounds, alreadyRed)) return this.#leave({ ...content, rounds }, result, reason);
    await this.reopen(redFeedback(result, alreadyRed, false), { gate: result, rounds, reason });
  }

  async abandon(reason: string, settings?: Settings): Promise<void> {
    const problems: string[] = [];
    const noted = (error: unknown): undefined => void problems.push(messageOf(error));
    const content = (await this.#content().catch(noted)) ?? { work: null, files: this.draft.touched };
    if (!(await this.#mayHaveChanged(content))) return this.closeEmpty();
    const gate = settings && (await this.gate(settings));
    const result = gate && (await this.#verify(content, gate).catch(noted));
    const account = [reason, `Its edits stay, unfinished${result ? '' : ' and unchecked'}.`, ...problems];
    await this.#leave({ ...content, unfinished: true }, result, account.join(' '));
  }

  /** Changes that follow each other at once share the measure between them, unless a file may be one that git ignores. */
  #isMeasuredFor({ path }: Deed): boolean {
    const isKnown = !path || this.draft.touched.includes(path) || !existsSync(join(this.target.directory, path));
    return isKnown && Date.now() - this.#measuredAt < AT_ONCE_MS;
  }

  /** After a crash, only the file that was being written is known to be the writer's. */
  #leftByCrash(): string[] {
    return this.draft.writing ? [this.draft.writing] : [];
  }

  async #measure(own: string[] | 'all', touched = this.draft.touched): Promise<void> {
    const { repository } = this.writer.site;
    if (repository) {
      const { base, seen: tree } = this.draft;
      const now = await measure(repository, { ...this.draft, touched }, own);
      const seenByOthers = base && tree && now.base !== base ? await repository.changedFiles({ base, tree }) : [];
      const reliedOn = [...new Set([...this.draft.reliedOn, ...seenByOthers])];
      await this.save({ ...now, touched, writing: null, reliedOn });
    }
    this.#measuredAt = Date.now();
  }

  async #content(): Promise<Content> {
    await this.#measure(this.#leftByCrash());
    const { base, seen: tree, conflicts, touched } = this.draft;
    if (!base || !tree) return { work: null, files: touched };
    const work = { base, tree, ...(Object.keys(conflicts).length > 0 && { conflicts }) };
    return { work, files: await this.target.repository.changedFiles(work) };
  }

  async #mayHaveChanged({ work, files }: Content): Promise<boolean> {
    const { unmeasuredFrom, reliedOn, startedAt } = this.draft;
    if (files.length + reliedOn.length > 0) return true;
    // In git, nothing is changed before the first measure has succeeded.
    if (this.writer.site.repository && !this.draft.seen) return false;
    return work ? (unmeasuredFrom ?? work.tree) !== work.tree : hasChangedSince(this.target.directory, startedAt);
  }

  /** True if held work has landed, because it lacked only these edits. */
  async #landHeldWork({ work }: Content, gate: Gate): Promise<boolean> {
    const { requestId: group, signal, site, presence, services } = this.writer;
    if (!work) return false;
    const attempt = this.target.queue.landHeldWith({ id: this.draft.changeId, group, work, gate, signal });
    const { along = [], gate: result } = (await presence.wait(site.busyUntil(attempt))) ?? {};
    if (along.length === 0) return false;
    await services.store.write(async (tx) => {
      for (const sibling of along) await recordLandedAlong(tx, sibling, result);
    });
    await pinLanded(site, along);
    return true;
  }

  /** Its own files, those that it has taken back, and those that may be its own. */
  async #filesToCheck({ tree }: Work, own: string[]): Promise<string[]> {
    const { unmeasuredFrom: base, reliedOn } = this.draft;
    return [...own, ...reliedOn, ...(base ? await this.target.repository.changedFiles({ base, tree }) : [])];
  }

  async #verify(content: Content, gate: Gate): Promise<GateResult> {
    const { requestId, signal, site, presence } = this.writer;
    const { work, files } = content;
    const { id } = await this.show({ ...content, status: 'verifying' });
    const inTurn = async (): Promise<GateResult> => {
      if (work) {
        const piece = { id, group: requestId, work, gate, signal };
        return this.target.queue.verifyInPlace(piece, await this.#filesToCheck(work, files));
      }
      const event = { id: newId(), changeIds: [id] };
      await site.desks.announceGate({ ...event, result: null });
      const result = await runGate(gate, this.target.directory, undefined, signal);
      await site.desks.announceGate({ ...event, result });
      return result;
    };
    return presence.wait(site.busyUntil(inTurn()));
  }

  async #wasRed({ work, files }: Content, gate: Gate, result: GateResult): Promise<boolean> {
    const { requestId: group, signal, presence, site } = this.writer;
    const { changeId: id, unmeasuredFrom, reliedOn } = this.draft;
    // The work's base may hold what the writer is to blame for: an edit taken back, or one that went unmeasured.
    if (!work || reliedOn.some((path) => !files.includes(path))) return false;
    const checked = await this.#filesToCheck(work, files);
    for (const base of new Set([unmeasuredFrom ?? work.base, work.base])) {
      const asked = this.target.queue.failedAlready(
        { id, group, work: { ...work, base }, gate, signal },
        checked,
        result,
      );
      if (!(await presence.wait(site.busyUntil(asked)))) return false;
    }
    return true;
  }

  /** Its edits stay whatever the gate said. If it said no, the request has left the checkout failing. */
  async #leave(content: Content & Partial<Change>, gate: GateResult | undefined, reason: string | null): Promise<void> {
    const { requestId, site, conversation } = this.writer;
    const { work, files } = content;
    const isShown = files.length > 0 || gate !== undefined || content.unfinished;
    if (work) await pinLanded(site, [{ id: this.draft.changeId, work }]);
    const change = {
      unfinished: false,
      ...content,
      status: this.isOutermost ? 'landed' : 'merged',
      gate: gate ?? null,
      reason,
    } as const;
    await this.close(isShown ? change : undefined, (tx) => {
      if (!gate || gate.status === 'green') return clearRedCheckout(tx, requestId, gate);
      const undo = work && files.length > 0 ? ` \`cadre changes undo ${this.draft.changeId}\` takes them back.` : '';
      const message = `${reason} The edits of ${conversation.agentId} are still in the checkout.${undo}\n\n${gateOutput(gate, 2000)}`;
      return tx.requests.update(requestId, { error: { code: 'verify-failed', message } });
    });
  }
}
