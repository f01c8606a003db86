import wrapAnsi from 'wrap-ansi';
import { renderMarkdown } from '../terminal/markdown.ts';
import { plain, type Style, styled } from '../terminal/output.ts';

export type Passage = [text: string, style?: Style | 'markdown'];

export const GAP: Passage = [''];

/** Breaks its lines where they are too long, and changes nothing else. */
export function fitted(text: string, width: number): string[] {
  return wrapAnsi(text.replaceAll('\t', '  '), width, { hard: true, trim: false }).split('\n');
}

/** Safe for the terminal, and not yet fitted to it. */
export function linesOf([text, style]: Passage, width: number): string[] {
  if (style === 'markdown') return renderMarkdown(text, width);
  const lines = plain(text).split('\n');
  return style ? lines.map((line) => styled(style, line, process.stdout)) : lines;
}

export function wrapped(passage: Passage, width: number): string[] {
  return linesOf(passage, width).flatMap((line) => fitted(line, width));
}
