import type { Ticket } from './ticket.ts';

/** A writer that takes longer, perhaps because it waits for the user, holds nobody up any more. */
const LONGEST_MS = 600_000;

/** A writer that is resolving a conflict is not overtaken on those files, so that it has to do so only once. */
export class RightOfWay {
  readonly #holders = new Map<string, { files: Set<string>; timer: NodeJS.Timeout }>();
  readonly #onYield: () => void;

  constructor(onYield: () => void) {
    this.#onYield = onYield;
  }

  grant(id: string, files: string[]): void {
    const earlier = this.#holders.get(id);
    clearTimeout(earlier?.timer);
    const timer = setTimeout(() => this.end(id), LONGEST_MS).unref();
    this.#holders.set(id, { files: new Set([...(earlier?.files ?? []), ...files]), timer });
  }

  end(id: string): void {
    clearTimeout(this.#holders.get(id)?.timer);
    if (this.#holders.delete(id)) this.#onYield();
  }

  isHeldBy(id: string): boolean {
    return this.#holders.has(id);
  }

  /** A holder waits for nobody, or two could wait for each other. */
  blocks({ piece, files }: Ticket): boolean {
    if (piece.isUsers || this.isHeldBy(piece.id)) return false;
    return [...this.#holders.values()].some((held) => files.some((file) => held.files.has(file)));
  }
}
