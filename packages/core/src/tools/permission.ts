import { CadreError } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { exactRule, isAllowed, isDenied, lastingRule } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { askUser, withReason } from '../requests/approvals.ts';

export interface Risk {
  /** What rules are matched against: the command, path or host. */
  subject?: string;
  /** What the user is shown, if that is more than the subject. */
  detail?: string;
  /** Why the user is asked. Left out for what never asks. */
  why?: string;
}

/** Who asks, under the settings of their run. */
export interface Asker {
  actor: Actor;
  settings: Settings;
}

export async function isAllowedInAdvance(
  { actor, settings: { config } }: Asker,
  tool: string,
  subject?: string,
): Promise<boolean> {
  const project = await actor.store.read.projects.find(actor.conversation.project);
  return isAllowed([...config.security.allow, ...(project?.allowed ?? [])], tool, subject);
}

/** The one gate for a tool's side effects: returns if the call may go ahead, asking the user where it must. */
export async function permit(asker: Asker, tool: string, key: string, { subject, detail, why }: Risk): Promise<void> {
  const { deny } = asker.settings.config.security;
  if (deny.length > 0 && (await isDenied(deny, tool, subject))) {
    throw new CadreError('invalid-input', "Refused by a deny rule in the user's settings. Do not work around it.");
  }
  if (!why || (await isAllowedInAdvance(asker, tool, subject))) return;
  const answer = await askUser(asker.actor, `${key}:${exactRule(tool, subject)}`, {
    kind: 'tool',
    tool,
    detail: detail ?? subject ?? '',
    why,
    rule: await lastingRule(tool, subject),
  });
  if (answer.decision === 'deny')
    throw new CadreError('invalid-input', withReason('The user denied this call.', answer));
}
