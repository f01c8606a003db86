import { CadreError } from '@cadre/protocol';
import { describeBranch, findBranch } from '../../terminal/branches.ts';
import type { Chat, Command } from './command.ts';

/** The id of the conversation's branch. */
export async function ownBranch({ cadre, session }: Chat): Promise<string> {
  const { project, branch } = session.snapshot.self;
  if (branch) return (await findBranch(cadre, project, branch)).id;
  throw new CadreError('conflict', 'This conversation works in your checkout. /branch NAME starts one on a branch.');
}

async function showOrSwitch(chat: Chat, argument: string): Promise<void> {
  const { cadre, session, show } = chat;
  if (!argument) return show([[describeBranch(await cadre.branches.show(await ownBranch(chat)))]]);
  const [branch, base, more] = argument.split(/\s+/);
  if (more) throw new CadreError('invalid-input', 'Write /branch NAME or /branch NAME BASE. A name has no spaces.');
  const { id: from, agentId, project: cwd, mode, delegate, pickedModel, pickedEffort } = session.snapshot.self;
  const kept = { agentId, cwd, mode, delegate, model: pickedModel, effort: pickedEffort };
  await session.moveTo((await cadre.conversations.create({ ...kept, branch, base })).id);
  session.say(`This is a new conversation, whose work lands on ${branch}. \`cadre attach ${from}\` opens the other.`);
}

async function publish(chat: Chat, title: string): Promise<void> {
  const { cadre, session } = chat;
  const id = await ownBranch(chat);
  session.say('Pushing…');
  const { requestId, outcome } = await cadre.branches.act(id, { action: 'pull-request', title: title || undefined });
  session.say(outcome);
  await session.keepGoing(requestId);
}

export const BRANCH_COMMANDS: Command[] = [
  {
    name: '/branch',
    takes: '[NAME [BASE]]',
    does: 'Start a conversation on a branch, or show this one',
    isForLead: true,
    run: showOrSwitch,
  },
  { name: '/pr', takes: '[TITLE]', does: 'Push the branch and open its pull request', isForLead: true, run: publish },
];
