import { CadreError } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { Records } from '@cadre/store';
import type { SettingsNow } from '../base/location.ts';
import type { Actor } from './actor.ts';
import { askUser } from './approvals.ts';
import { updateProject } from './projects.ts';

export async function isTrusted(records: Records, project: string, { trust }: Settings): Promise<boolean> {
  return (
    trust.items.length === 0 || Boolean((await records.projects.find(project))?.trusted.includes(trust.fingerprint))
  );
}

export function notTrusted(): CadreError {
  return new CadreError(
    'not-trusted',
    'The commands in this project’s settings are not trusted. Review them with `cadre trust`.',
  );
}

/** The settings that an actor works under. It waits until the user has trusted exactly what they would run. */
export async function trustedSettings(actor: Actor): Promise<SettingsNow> {
  const { store, conversation } = actor;
  // What it asked about before a restart may have changed since.
  for (const { id, key, question } of await store.read.approvals.all({
    conversationId: conversation.id,
    status: 'pending',
  })) {
    const isOutdated = question.kind === 'trust' && question.fingerprint !== actor.settings().trust.fingerprint;
    if (isOutdated && key.startsWith(actor.id))
      await store.write((tx) => tx.approvals.update(id, { status: 'withdrawn' }));
  }
  for (;;) {
    const settings = actor.settings();
    if (await isTrusted(store.read, conversation.project, settings)) return settings;
    const answer = await askUser(actor, `${actor.id}:trust:${settings.trust.fingerprint}`, {
      kind: 'trust',
      ...settings.trust,
    });
    if (answer.decision === 'deny') throw notTrusted();
  }
}

/** Whatever waits for trust in this project looks at its settings again, and goes on if they are the trusted ones. */
export async function grantTrust(tx: Records, project: string, fingerprint: string): Promise<void> {
  await updateProject(tx, project, ({ trusted }) => ({ trusted: [...new Set([...trusted, fingerprint])] }));
  for (const { id, question } of await tx.approvals.all({ project, status: 'pending' })) {
    if (question.kind !== 'trust') continue;
    const isSame = question.fingerprint === fingerprint;
    // The key is freed when other content was asked about, in case that content comes back.
    await tx.approvals.update(id, { status: 'answered', answer: { decision: 'once' }, ...(!isSame && { key: id }) });
  }
}
