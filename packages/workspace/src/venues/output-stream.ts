const GATHER_MS = 25;
const LONGEST_PIECE = 64_000;
/** As much as a command's log keeps. */
const MOST_CHARS = 64 << 20;

/** Passes a command's output on in few pieces of bounded size. */
export class OutputStream {
  readonly #send: (text: string) => void;
  #gathered = '';
  #total = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(send: (text: string) => void) {
    this.#send = send;
  }

  add(text: string): void {
    if (!text || this.#total > MOST_CHARS) return;
    this.#total += text.length;
    this.#gathered += text;
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    while (this.#gathered) {
      // A secret is masked only within one piece, so a piece ends with a line if it can.
      const isLong = this.#gathered.length > LONGEST_PIECE;
      const length = (isLong && this.#gathered.lastIndexOf('\n', LONGEST_PIECE) + 1) || LONGEST_PIECE;
      this.#send(this.#gathered.slice(0, length));
      this.#gathered = this.#gathered.slice(length);
    }
  }
}
