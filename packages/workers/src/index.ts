export { Dispatcher } from './dispatcher.ts';
export { Intake } from './intake.ts';
