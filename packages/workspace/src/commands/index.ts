export type { Command, CommandResult, Confinement, RunCommand } from './command.ts';
export { Shell } from './shell.ts';
