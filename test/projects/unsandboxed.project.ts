import { describeProjects } from './scenario.ts';

describeProjects('off');
