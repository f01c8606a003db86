import { stripVTControlCharacters, styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];

export const FRAME_MS = 125;

/** Text from models and files must not steer the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && !process.env.NO_COLOR;
}

export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return hasColour(stream) ? styleText(style, text, { validateStream: false }) : text;
}

export function spinner(): string {
  return '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'.charAt(Math.floor(Date.now() / FRAME_MS) % 10);
}

/** Nothing where it is zero, as it is for a model with no price. */
export function cost(usd: number): string | undefined {
  return usd > 0 ? `$${usd.toFixed(usd < 1 ? 4 : 2)}` : undefined;
}

export function inOneLine(...facts: unknown[]): string {
  return facts.filter(Boolean).join(', ');
}

/** The command's result. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? plain(text) : text}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Progress and advice, which stay out of a pipe's way. */
export function tell(text: string, style?: Style): void {
  process.stderr.write(`${style ? styled(style, plain(text)) : plain(text)}\n`);
}

export function printTable(rows: string[][]): void {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.replace(/\s+/g, ' ').padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}
