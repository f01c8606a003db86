import { CadreError } from '@cadre/protocol';
import { onAnyBranch, type Worktree } from '@cadre/workspace';

const COMMIT_STAYS = `That commit stays behind in your worktree: the user will not get it, only your files, as uncommitted changes. \
To commit for the user, run git with inCheckout.`;

const SWITCH_STAYS = `The user's checkout has not switched with you, and the files that you end with land there as edits. \
Switch back before you finish; to switch for the user, run git with inCheckout.`;

const RECORD_STAYS = `What git records here (the index, the stash, tags, branches, remotes) stays in your worktree, and the files \
that you end with land as edits. \
To do it for the user, run git with inCheckout.`;

export const STASH_LEFT = `You left changes in git's stash, which does not land. Run \`git stash pop\` to bring them back, or \
\`git stash drop\` to give them up, and then finish.`;

const ON_BRANCH = `What git records here stays in your worktree. The files that you end with become one commit on the branch, \
which Cadre makes; so do not commit or switch.`;
const RECORDS =
  /\bgit +(add|reset|stash(?! +(list|show))|(tag|branch) +(-[adDmMsf] +)?[^-\s|;&]|remote +(add|re|rm|set))/;
const REVERTS =
  /\bgit\b[^\n;|&]*\b(checkout|checkout-index|restore|reset|stash|clean|switch|revert|apply|(show|cat-file)\b[^\n;|&]*>)/;

const CONTINUES = /\bgit +(rebase|merge|cherry-pick|revert|am) +--(continue|skip|abort)\b/;

/** In a worktree it would only scatter the rest of the user's rebase over their files. */
export function refuseToGoOnForUser(line: string, position: string | null): void {
  const operation = onAnyBranch(position).trim();
  if (!operation || !CONTINUES.test(line)) return;
  throw new CadreError(
    'invalid-input',
    `Nothing ran: this ${operation} is the user's, in their checkout. Edit the files here; run git add and this with inCheckout.`,
  );
}

export function mayRevert(line: string): boolean {
  return REVERTS.test(line);
}

export function mayMakeRepository(line: string): boolean {
  return /\bgit\b[^\n;|&]*\sinit\b/.test(line);
}

/** Called before a command. What it gives says, afterwards, what the model might wrongly think it has done for the user. */
export function watchGit({ gitView }: Worktree, line: string, branch: string | null): () => string | undefined {
  const { commits, head } = gitView;
  const notice = (): string | undefined => {
    if (gitView.commits !== commits) return COMMIT_STAYS;
    if (gitView.head !== head && gitView.switchedTo) return SWITCH_STAYS;
    return head && RECORDS.test(line) ? RECORD_STAYS : undefined;
  };
  return branch ? () => notice() && ON_BRANCH : notice;
}
