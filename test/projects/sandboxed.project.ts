import { describeProjects } from './scenario.ts';

describeProjects('auto');
