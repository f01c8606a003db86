import { isRecord } from '@cadre/protocol';
import type { Findings } from '../files/findings.ts';
import { labelOf } from '../files/validate.ts';
import type { ParsedYaml } from '../files/yaml.ts';

const ALWAYS = ['agent', 'worktrees', 'always'];

/** Lets a file that was written for 0.1.0 load, and be edited, though the schema no longer has the key. */
export function withoutAlways(worktrees: unknown): unknown {
  if (!isRecord(worktrees)) return worktrees;
  const { always, ...others } = worktrees;
  return others;
}

export function warnOfRetiredKeys(file: string, yaml: ParsedYaml, findings: Findings): void {
  const written = ALWAYS.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), yaml.value);
  if (written === undefined) return;
  findings.warn(
    `${file}:${yaml.lineOf(ALWAYS)}`,
    `${labelOf(ALWAYS)} has no effect, since every writer now works in a worktree. Delete the key.`,
  );
}
