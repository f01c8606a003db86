import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type ProcessInfo } from './processes.ts';

const GRACE_MS = 300;
const GIVE_UP_MS = 800;

/** The variable that every process of a command inherits, even one that leaves its group and outlives its parent. */
export function markerOf(commandId: string): string {
  return `CADRE_COMMAND_${commandId}`;
}

/** Asks a command's processes to end, then kills those that have not. `group` must be known to be the command's. */
export async function endTree(commandId: string, group: number | undefined, lowestPid?: number): Promise<void> {
  const groups = new Set(group ? [group] : []);
  const asked = new Set<number>();
  const began = performance.now();
  for (let pause = 5; ; pause = Math.min(2 * pause, 50)) {
    const members = findMembers(markerOf(commandId), groups, lowestPid);
    const elapsed = performance.now() - began;
    for (const { pid } of members) {
      if (elapsed > GRACE_MS) signal(pid, 'SIGKILL');
      else if (!asked.has(pid)) signal(pid, 'SIGTERM');
      asked.add(pid);
    }
    if (members.length === 0 || elapsed > GIVE_UP_MS) return;
    await sleep(pause);
  }
}

/**
 * For a sandbox that has exited, which spares a look at every process. The first process of its namespace is in the
 * group, and is the last to end. The kernel kills the others, so they are only waited for.
 */
export async function awaitSandbox(commandId: string, group: number | undefined): Promise<void> {
  if (group && signal(-group, 0)) await endTree(commandId, group, group);
}

/** Adds the members' groups to `groups`, so that a child is found again once its parent has gone. */
function findMembers(marker: string, groups: Set<number>, lowestPid?: number): ProcessInfo[] {
  const all = listProcesses(lowestPid).filter(({ pid }) => pid !== process.pid);
  const members = new Set(all.filter((each) => groups.has(each.group) || each.environment().includes(`${marker}=`)));
  for (const member of members) {
    // A process seen between fork and setsid is still in its parent's group; a leader's group is always its own.
    if (member.group === member.pid) groups.add(member.group);
    for (const each of all) if (each.parent === member.pid || groups.has(each.group)) members.add(each);
  }
  return [...members];
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    // It has just ended, or it runs as another user.
    return false;
  }
}
