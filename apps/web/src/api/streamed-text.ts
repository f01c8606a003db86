/** Joins the deltas of a reply to a snapshot of its beginning, whichever arrives first. */
export class StreamedText {
  #snapshot = '';
  #deltas = '';
  #deltasFrom = 0;

  get text(): string {
    const isJoined = this.#snapshot.length >= this.#deltasFrom;
    const isAhead = this.#deltasFrom + this.#deltas.length > this.#snapshot.length;
    return isJoined && isAhead ? this.#snapshot.slice(0, this.#deltasFrom) + this.#deltas : this.#snapshot;
  }

  begin(snapshot: string): void {
    this.#snapshot = snapshot;
  }

  add(offset: number, delta: string): void {
    if (offset !== this.#deltasFrom + this.#deltas.length) {
      this.#snapshot = this.text;
      this.#deltasFrom = offset;
      this.#deltas = '';
    }
    this.#deltas += delta;
  }
}
