import type { GateResult } from '@cadre/protocol';

interface Failure {
  name: string;
  words: Set<string>;
}

/** What failed and how, less the times, counts and paths that differ from run to run. */
function failuresOf({ checks }: GateResult): Failure[] {
  const failed = checks.filter(({ status }) => status !== 'passed' && status !== 'skipped');
  return failed.map(({ name, output }) => {
    const words = output.replace(/Exit code \d+\.$/, '').split(/\s+/);
    return { name, words: new Set(words.filter((word) => word && !/[\d/]/.test(word))) };
  });
}

/** New tests add to a failure's output. A silent failure tells nothing, so it matches only another. */
function includes(now: Failure, before: Failure): boolean {
  if (now.name !== before.name) return false;
  return before.words.size === 0 ? now.words.size === 0 : [...before.words].every((word) => now.words.has(word));
}

/** Whether all that failed in one run of the gate failed in the same way in a later one. */
export function stillFails(earlier: GateResult, later: GateResult): boolean {
  return failuresOf(earlier).every((before) => failuresOf(later).some((now) => includes(now, before)));
}
