import { join } from 'node:path';
import { CadreError, type Change } from '@cadre/protocol';
import type { JobInput, Records } from '@cadre/store';
import type { Install, Shell } from '@cadre/workspace';
import { clip } from '../base/text.ts';
import { type Actor, addressOf, type Commit } from '../requests/actor.ts';
import { askUser } from '../requests/approvals.ts';
import { leaveNote, queueJob } from '../requests/mail.ts';

type InstallJob = Extract<JobInput, { kind: 'install' }>;

const TIMEOUT_MS = 1_800_000;

/** The installs that landed work calls for, and that have neither run in the checkout nor been declined. */
export async function pendingInstalls(records: Records, checkout: string): Promise<(InstallJob & { id: string })[]> {
  const jobs = await records.jobs.all({ status: 'queued', kind: 'install' });
  return jobs.flatMap(({ id, input }) =>
    input.kind === 'install' && input.checkout === checkout ? { ...input, id } : [],
  );
}

/** Has the user asked, unless they are being asked for the very same already. */
export async function offerInstalls(
  tx: Records,
  { conversationId, requestId }: Change,
  installs: Install[],
): Promise<void> {
  if (installs.length === 0) return;
  const { checkout, rootId } = await tx.conversations.get(conversationId);
  const same = (await pendingInstalls(tx, checkout)).filter(
    (job) => JSON.stringify(job.installs) === JSON.stringify(installs),
  );
  if (await tx.approvals.count({ key: same.map(({ id }) => id), status: 'pending' })) return;
  await queueJob(tx, { conversationId: rootId, requestId }, { kind: 'install', checkout, installs });
}

/** `exclusively` keeps the gate, which sees the checkout's dependencies, from running while they change. */
export async function installInCheckout(
  job: Actor,
  { installs }: InstallJob,
  shell: Shell,
  exclusively: (work: () => Promise<void>) => Promise<void>,
): Promise<Commit> {
  const { conversation, signal } = job;
  const commands = installs.map(({ folder, inCheckout }) =>
    folder ? `${inCheckout} (in ${folder})` : `${inCheckout}`,
  );
  const named = commands.map((command) => `\`${command}\``).join(', ');
  const tell =
    (text: string): Commit =>
    async (tx) => {
      await leaveNote(tx, addressOf(job), { source: 'notice', text });
      return text;
    };
  const answer = await askUser(job, job.id, { kind: 'install', commands });
  if (answer.decision === 'deny') return tell(`The checkout's dependencies are behind: the user declined ${named}.`);
  await exclusively(async () => {
    for (const { folder, inCheckout: command = '' } of installs) {
      const cwd = join(conversation.checkout, folder);
      const { exitCode, output } = await shell.run({ command, cwd, env: { CI: '1' }, timeoutMs: TIMEOUT_MS, signal });
      if (exitCode === 0) continue;
      throw new CadreError(
        'workspace-error',
        `The work has landed, but \`${command}\` failed in ${cwd}. Run it yourself.\n${clip(output, 2000)}`,
      );
    }
  });
  return tell(`The new dependencies are installed in the checkout: ${named}.`);
}
