// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file is about.

const LONGEST_FRAME = 500;
const LONGEST_HELD = 1 << 16;
const MOST_REDRAWN_LINES = 50;
const DRAWS = /[\r\x08\x1b]/;
const TO_LINE_START = /\r|\x1b\[[01]?G|\x1b\[\d*[AF]/;
const UP = /\x1b\[(\d*)[AF]/g;
/** Node's own stripper knows neither titles with spaces nor colours with colons. */
const ESCAPE = /\x1b(\][^\x07\x1b]*(\x07|\x1b\\)|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])/g;

function rubbedOut(text: string): string {
  if (!text.includes('\b')) return text;
  const kept: string[] = [];
  for (const character of text) {
    if (character === '\b') kept.pop();
    else kept.push(character);
  }
  return kept.join('');
}

/** What a terminal would leave of a line: its last frame, without colours. */
function lastFrame(line: string): string {
  if (!DRAWS.test(line)) return line;
  const frames = line.split(TO_LINE_START).map((frame) => rubbedOut(frame.replace(ESCAPE, '')));
  return frames.findLast((frame) => frame.trim()) ?? '';
}

/** Takes colour codes and progress frames out of a stream of text. What may yet be redrawn is held back. */
export class PlainText {
  #held = '';
  /** The last lines, once the stream has been seen to move up. */
  #lines: string[] | undefined;
  /** The start of the current line has been given out. */
  #isInLine = false;

  /** What is held back, as it looks now. */
  get pending(): string {
    return [...(this.#lines ?? []), lastFrame(this.#held)].join('\n');
  }

  push(chunk: string): string {
    const text = this.#held + chunk;
    if (text.search(UP) >= 0) this.#lines ??= [];
    const end = text.lastIndexOf('\n') + 1;
    const rest = text.slice(end);
    this.#held = this.#lines || DRAWS.test(rest) ? rest : '';
    const plain = this.#cleaned(this.#held ? text.slice(0, end) : text);
    const lastFrameAt = this.#held.lastIndexOf('\r', this.#held.length - LONGEST_FRAME);
    if (lastFrameAt > 0) this.#held = this.#held.slice(lastFrameAt);
    return this.#held.length < LONGEST_HELD ? plain : plain + this.end();
  }

  end(): string {
    this.#moveUp(this.#held);
    const [lines = [], rest] = [this.#lines, this.#held];
    [this.#lines, this.#held] = [undefined, ''];
    return this.#cleaned([...lines, rest].join('\n'));
  }

  #cleaned(text: string): string {
    const lineBreak = this.#isInLine && /^[^\n]*\r[^\r\n]/.test(text) ? '\n' : '';
    if (text) this.#isInLine = !text.endsWith('\n');
    if (!this.#lines) return DRAWS.test(text) ? lineBreak + text.split('\n').map(lastFrame).join('\n') : text;
    for (const line of text.split('\n').slice(0, -1)) {
      this.#moveUp(line);
      this.#lines.push(lastFrame(line));
    }
    const settled = this.#lines.splice(0, Math.max(0, this.#lines.length - MOST_REDRAWN_LINES));
    return lineBreak + settled.map((line) => `${line}\n`).join('');
  }

  #moveUp(line: string): void {
    for (const [, count] of line.matchAll(UP)) this.#lines?.splice(-(Number(count) || 1));
  }
}
