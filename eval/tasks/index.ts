import type { Task } from '../task.ts';
import { BUG } from './bug.ts';
import { COMMIT } from './commit.ts';
import { DEPENDENCY } from './dependency.ts';
import { FEATURE } from './feature.ts';
import { SMALL_TASKS } from './small.ts';
import { TEAM } from './team.ts';
import { VISUAL } from './visual.ts';

export const TASKS: Task[] = [...SMALL_TASKS, FEATURE, BUG, DEPENDENCY, VISUAL, TEAM, COMMIT];
