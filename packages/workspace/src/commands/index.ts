export type { Command, CommandResult, Confinement, RunCommand } from './command.ts';
export { exactRule, isAllowed, isDenied } from './rules.ts';
export { SECRET_MASK } from './secrets.ts';
export { Shell } from './shell.ts';
