export type { BranchTarget } from './branches/branch.ts';
export type { Branches, Survey } from './branches/branches.ts';
export type { Remote } from './branches/remote.ts';
export { findBrowser, viewPage } from './browser/index.ts';
export type { Visit } from './browser/view-page.ts';
export { type Ended, endingOf } from './commands/agent-commands.ts';
export { isFailure } from './commands/checks.ts';
export {
  type CommandResult,
  inFolder,
  type Launch,
  type Placement,
  REGISTRIES,
  type Start,
  startAt,
} from './commands/command.ts';
export { deniedPaths, deniedToCommands, exactRule, isAllowed, isDenied, lastingRule } from './commands/rules.ts';
export { Shell } from './commands/shell.ts';
export { isOnlyGit, keepsInGit } from './commands/shell-line.ts';
export type { Install } from './dependencies/installs.ts';
export { denyMatcher } from './disk/globs.ts';
export { isWithin, quoted, realPath } from './disk/paths.ts';
export type { FileChange } from './files/change.ts';
export { Files } from './files/files.ts';
export type { Gate } from './gate/run-gate.ts';
export { suggestGate } from './gate/suggest-gate.ts';
export { findCheckout, obstacleBetween, onAnyBranch } from './git/checkout.ts';
export { companionsOf } from './git/companions.ts';
export { checkGitVersion } from './git/git.ts';
export { conflictedFiles, unmarkedFiles } from './git/merge.ts';
export { LandingQueue } from './queue/landing-queue.ts';
export type { GateEvent, Landing, Piece, Verdict } from './queue/piece.ts';
export { Repository, type RepositoryOptions } from './repository.ts';
export { secretsAmong } from './secrets/credentials.ts';
export { onWorkers, openWorkshop } from './venues/index.ts';
export { THIS_MACHINE, type Venue } from './venues/venue.ts';
export { fetchPage, isHostAllowed } from './web/index.ts';
export { laterEdits } from './working-tree/undo.ts';
export type { Setup } from './worktrees/installer.ts';
export { bearsOnInstall } from './worktrees/installer.ts';
export type { Worktree } from './worktrees/worktree.ts';
