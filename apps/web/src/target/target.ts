import { call } from '../api/client.ts';

/** Where a new conversation's work is to land. */
export interface Target {
  isBranch: boolean;
  /** Empty for the suggested one. */
  name: string;
  /** Empty for what is checked out. */
  base: string;
  /** Its first request ends in a pull request. */
  pr: boolean;
}

export const CHECKOUT: Target = { isBranch: false, name: '', base: '', pr: false };

/** A name is suggested from the task's first line. */
export function headlineOf(task: string): string {
  return task.trim().split('\n', 1).join().slice(0, 200);
}

/** What `POST /conversations` is given for this target. The name is asked for anew, as the last may be taken by now. */
export async function branchOptions(
  cwd: string,
  task: string,
  { isBranch, name, base, pr }: Target,
): Promise<{ branch?: string; base?: string; pr?: boolean }> {
  if (!isBranch) return {};
  const query = { cwd, title: headlineOf(task) };
  return {
    branch: name.trim() || (await call('GET /branches/choices', { query })).suggested,
    base: base || undefined,
    pr,
  };
}
