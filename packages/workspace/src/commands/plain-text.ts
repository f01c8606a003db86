import { stripVTControlCharacters } from 'node:util';

const LONGEST_FRAME = 500;
const LONGEST_HELD = 1 << 16;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for.
const [DRAWS, TO_LINE_START, RUBBED_OUT] = [/[\r\x08\x1b]/, /\r|\x1b\[[01]?G/, /[^\x08]?\x08/g];

/** What a terminal would leave of a line: its last frame, without colours. */
function lastFrame(line: string): string {
  if (!DRAWS.test(line)) return line;
  const frames = line.split(TO_LINE_START).map((frame) => stripVTControlCharacters(frame).replace(RUBBED_OUT, ''));
  return frames.findLast((frame) => frame.trim()) ?? '';
}

/** Takes colour codes and progress frames out of a stream of text. A line that may yet be redrawn is held back. */
export class PlainText {
  #held = '';
  /** The start of the current line has been given out. */
  #isInLine = false;

  push(chunk: string): string {
    const text = this.#held + chunk;
    const end = text.lastIndexOf('\n') + 1;
    const rest = text.slice(end);
    this.#held = DRAWS.test(rest) ? rest : '';
    const plain = this.#cleaned(this.#held ? text.slice(0, end) : text);
    const lastFrameAt = this.#held.lastIndexOf('\r', this.#held.length - LONGEST_FRAME);
    if (lastFrameAt > 0) this.#held = this.#held.slice(lastFrameAt);
    return this.#held.length < LONGEST_HELD ? plain : plain + this.end();
  }

  end(): string {
    const rest = this.#held;
    this.#held = '';
    return this.#cleaned(rest);
  }

  #cleaned(text: string): string {
    const lineBreak = this.#isInLine && /^[^\n]*\r[^\r\n]/.test(text) ? '\n' : '';
    if (text) this.#isInLine = !text.endsWith('\n');
    return DRAWS.test(text) ? lineBreak + text.split('\n').map(lastFrame).join('\n') : text;
  }
}
