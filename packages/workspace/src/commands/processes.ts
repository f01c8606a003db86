import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { readIfPresent } from '../disk/system.ts';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** When it started. Ids are reused; an id and a birth together are not. */
  birth: string;
  environment: () => string;
}

/** The kernel's PF_EXITING and PF_KTHREAD. */
const IS_EXITING = 4;
const IS_KERNEL_THREAD = 0x200000;

let bootId: string | undefined;

/** The living process with this id. */
export function findProcess(pid: number): ProcessInfo | undefined {
  return process.platform === 'linux' ? fromProc(pid) : fromPs(['-p', String(pid)])[0];
}

/** On Linux, none with an id below `lowest`. */
export function listProcesses(lowest = 0): ProcessInfo[] {
  if (process.platform !== 'linux') return fromPs(['-A']);
  return readdirSync('/proc').flatMap((name) => (Number(name) >= lowest && fromProc(Number(name))) || []);
}

function fromProc(pid: number): ProcessInfo | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // A sandbox's last process may flush the whole disk as it exits, which can take seconds. It does nothing else any more.
  if (!stat || fields[0] === 'Z' || Number(fields[6]) & (IS_EXITING | IS_KERNEL_THREAD)) return undefined;
  bootId ??= readIfPresent('/proc/sys/kernel/random/boot_id').trim();
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    birth: `${bootId}:${fields[19]}`,
    environment: () => readIfPresent(`/proc/${pid}/environ`),
  };
}

function fromPs(selection: string[]): ProcessInfo[] {
  const { stdout } = spawnSync('/bin/ps', [...selection, '-Eww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  const rows = (stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.{24})(.*)$/gm);
  return Array.from(rows, ([, pid, parent, group, birth = '', rest = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    birth,
    environment: () => rest,
  }));
}
