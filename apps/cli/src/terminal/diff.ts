import type { Style } from './output.ts';

export function styleOfDiffLine(line: string): Style | undefined {
  if (/^(diff --git |--- (a\/|\/dev\/null)|\+\+\+ (b\/|\/dev\/null))/.test(line)) return 'bold';
  if (line.startsWith('@@')) return 'cyan';
  if (line.startsWith('+')) return 'green';
  return line.startsWith('-') ? 'red' : undefined;
}
