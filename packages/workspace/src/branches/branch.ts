import { hash } from 'node:crypto';
import { join } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import PQueue from 'p-queue';
import { isAmong } from '../disk/encoding.ts';
import { readRecord, writeRecord } from '../disk/entries.ts';
import { type Commit, differences, withEntries } from '../git/trees.ts';
import { type Piece, type QueueTarget, receiptOf } from '../queue/piece.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { commitOn, type Draft } from './commits.ts';
import { commitAt, commitsSince, contains, submodulesIn } from './history.ts';
import { moveBranch } from './move.ts';

interface Receipt {
  work: Work;
  /** Left out for work that changed nothing. */
  commit?: string;
}

interface Journal {
  landed: [string, Receipt][];
  /** Receipts that count once the branch has this commit. */
  pending?: { commit: string; receipts: Journal['landed'] };
}

const MAX_RECEIPTS = 100;

/** A git branch as a target: each landing is one commit on it. Only its checkout's owner has one. */
export class BranchTarget implements QueueTarget {
  readonly name: string;
  readonly turns = new PQueue({ concurrency: 1 });
  readonly #checkout: Checkout;
  readonly #journalFile: string;

  constructor(checkout: Checkout, name: string, state: string) {
    this.name = name;
    this.#checkout = checkout;
    this.#journalFile = join(state, `${hash('sha1', name)}.json`);
    // A failure is met again by the first landing.
    this.turns.add(() => this.#settlePending()).catch(() => undefined);
  }

  async tip(): Promise<Commit> {
    const tip = await commitAt(this.#checkout.git, `refs/heads/${this.name}`);
    if (tip) return tip;
    throw new CadreError(
      'conflict',
      `The branch ${this.name} no longer exists. Make it again with git, or start on another.`,
    );
  }

  async snapshot(): Promise<string> {
    return this.#filesAt(await this.tip());
  }

  /** Pieces that have passed only together share a commit. Returns its own name if somebody has moved it since the snapshot. */
  async land(work: Work, receipts: [string, Work][], pieces: Piece[]): Promise<string[]> {
    const messages = await Promise.all(pieces.map((piece) => piece.message?.() ?? 'Change by Cadre'));
    const draft = { message: messages.join('\n\n'), merges: pieces.find(({ merges }) => merges)?.merges };
    return (await this.#commit(work, draft, receipts, this.#journal().landed)) ? [] : [`The branch ${this.name}`];
  }

  landedAs(receipt: string): Work | undefined {
    return this.#receipt(receipt)?.work;
  }

  commitOf(piece: Piece): string | undefined {
    return this.#receipt(receiptOf(piece))?.commit;
  }

  /** Commits `undone`, which takes back a piece of work in one of its commits. It must still be at `undone.base`. */
  revert(id: string, commit: string, undone: Work): Promise<void> {
    return this.turns.add(async () => {
      const receipt = `revert ${id} ${commit}`;
      if (this.#receipt(receipt)) return;
      if (undone.tree === undone.base)
        throw new CadreError('conflict', `This work is not on ${this.name}, so nothing was undone.`);
      const [reverted] = await commitsSince(this.#checkout.git, [commit], [`${commit}^`]);
      const message = `Revert "${reverted?.subject}"\n\nThis reverts commit ${commit}.`;
      // Without its receipt, the work can land again.
      if (!(await this.#commit(undone, { message }, [[receipt, undone]], [])))
        throw new CadreError('conflict', `${this.name} has just moved. Try again.`);
    });
  }

  /** Moves it on to a commit that holds all of its own. False if that one does not. */
  fastForward(commit: string): Promise<boolean> {
    return this.turns.add(async () => {
      const { id } = await this.tip();
      return (await contains(this.#checkout.git, commit, id)) && moveBranch(this.#checkout, this.name, id, commit);
    });
  }

  /** False if the branch is no longer at `work.base`. */
  async #commit(
    work: Work,
    { message, merges }: Omit<Draft, 'changes'>,
    parts: [string, Work][],
    earlier: Journal['landed'],
  ): Promise<boolean> {
    const { git } = this.#checkout;
    const tip = await this.tip();
    if ((await this.#filesAt(tip)) !== work.base) return false;
    const changes = await differences(git, work);
    const isNewMerge = merges !== undefined && !(await contains(git, tip.id, merges));
    const head =
      changes.length > 0 || isNewMerge
        ? await commitOn(this.#checkout, tip, { changes, message, ...(isNewMerge && { merges }) })
        : tip;
    const receipts = parts.map(([receipt, part]): [string, Receipt] => [
      receipt,
      { work: part, ...(head !== tip && { commit: head.id }) },
    ]);
    writeRecord(this.#journalFile, { landed: earlier, pending: { commit: head.id, receipts } } satisfies Journal);
    const hasMoved = head === tip || (await moveBranch(this.#checkout, this.name, tip.id, head.id));
    await this.#settlePending();
    return hasMoved;
  }

  async #settlePending(): Promise<void> {
    const { landed, pending } = this.#journal();
    if (!pending) return;
    const isIn = await contains(this.#checkout.git, (await this.tip()).id, pending.commit);
    writeRecord(this.#journalFile, { landed: [...landed, ...(isIn ? pending.receipts : [])].slice(-MAX_RECEIPTS) });
  }

  /** A commit holds only links to its submodules. Their files are those of the checkout. */
  async #filesAt({ tree }: Commit): Promise<string> {
    const { git, files } = this.#checkout;
    const submodules = new Set(await submodulesIn(git, tree));
    if (submodules.size === 0) return tree;
    const changes = await differences(git, { base: tree, tree: await files.snapshot() });
    return withEntries(
      git,
      tree,
      changes.filter(({ path }) => isAmong(path, submodules)),
    );
  }

  #receipt(receipt: string): Receipt | undefined {
    return this.#journal().landed.find(([each]) => each === receipt)?.[1];
  }

  #journal(): Journal {
    return readRecord<Journal>(this.#journalFile) ?? { landed: [] };
  }
}
