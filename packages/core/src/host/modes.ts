import type { Conversation, Mode, Request } from '@cadre/protocol';
import { canWrite } from '../tools/offer.ts';

const MODES: Record<Mode, string> = {
  solo: 'Solo: do the work yourself.',
  auto: `Auto: do small things yourself and delegate what is another role's work. \
Propose a team only for a missing role, for epic work, or when the user asks for one in any words.`,
  deep: `Deep: split non-trivial work into one specialist per independent part, each with a self-contained brief. \
Hand off what another colleague owns. Propose a team only for a missing role. \
Check important results, and write the synthesis yourself.`,
};

const DELEGATE_ONLY = ' Delegate mode is on: you only coordinate and read, and others make every change.';
const CANNOT_WRITE =
  ' Your tools change no file. If the work needs that, tell the user to leave Solo mode or ask a colleague who writes.';

export function describeMode({ mode, delegate }: Conversation, tools: string[]): string {
  if (delegate) return MODES[mode] + DELEGATE_ONLY;
  return MODES[mode] + (mode === 'solo' && !canWrite(tools) ? CANNOT_WRITE : '');
}

export function describePlanning({ parentId }: Conversation, needsPlan: boolean): string {
  if (!needsPlan) return 'No plan is awaited.';
  return parentId
    ? 'Nothing may be changed or run yet. Read, and report what you would do.'
    : 'The user wants a plan first. Read what you need, then call submit_plan with the steps, the files and how you will test. Until it is approved, nobody can write or run a command.';
}

/** What becomes of a colleague's last reply. */
export function describePublishing(publishes: Request['publishes'], wasTold: boolean): string | undefined {
  if (publishes === 'pull-request' || publishes === 'offer')
    return 'When you finish, Cadre opens the pull request, with your last reply as its description. Write that for a reviewer, and ask nothing in it.';
  if (publishes === 'answer')
    return 'When you finish, Cadre pushes your work and posts your last reply on the pull request. Write that for its readers.';
  return wasTold ? 'Your reply goes to the user alone.' : undefined;
}
