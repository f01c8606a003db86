import { CadreError } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import { addressOf } from '../requests/actor.ts';
import { branchOf } from '../requests/branches.ts';
import { queueJob } from '../requests/mail.ts';
import { until } from '../requests/until.ts';
import { defineTool, text } from '../tools/tool.ts';

export const openPullRequest = defineTool({
  name: 'open_pull_request',
  description:
    'Land your work, push the branch and open its pull request. Only when the user asks for one. In `body`, say what was asked and done.',
  args: () => ({ title: text().max(250), body: z.string().max(50_000), draft: z.boolean().optional() }),
  order: 'writing',
  needs: ['actor', 'workspace'],
  writes: true,
  assess: async ({ title, body }, { actor }) => ({
    detail: `${title}\n\n${body}`,
    why: `It pushes ${actor.conversation.branch} and opens a pull request.`,
  }),
  async run(given, { actor, workspace }, call) {
    const { store, conversation, seat, signal } = actor;
    const queue = async (tx: Records): Promise<string> => {
      const branch = await branchOf(tx, conversation);
      if (!branch) throw new CadreError('invalid-input', 'The user has told Cadre to forget this branch.');
      const task = { kind: 'publish', opens: true, answers: false, text: given } as const;
      return queueJob(tx, addressOf(actor), { kind: 'branch', branchId: branch.id, task });
    };
    if (!call.mark) await workspace.landFirst();
    const id = call.mark ?? (await call.begin(queue));
    const job = await seat.wait(
      until(store, ['job'], () => store.read.jobs.last({ id, status: ['done', 'failed'] }), signal),
    );
    return { text: job.outcome ?? '', isError: job.status === 'failed' };
  },
});
