import { CadreError } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { exactRule, isAllowed, isDenied, lastingRule } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { askUser, withReason } from '../requests/approvals.ts';

/** Begins a saved rule that only silences the ask rules. Without it, it would also let the command out of the sandbox. */
const UNASKED = 'unasked:';

export interface Risk {
  /** What rules are matched against: the command, path or host. */
  subject?: string;
  /** What the user is shown, if that is more than the subject. */
  detail?: string;
  /** Why the user is asked. Left out for what never asks. */
  why?: string;
  /** The tool has a narrower question of its own, at which the ask rules are applied. */
  isPermittedLater?: boolean;
}

/** Who asks, under the settings of their run. */
export interface Asker {
  actor: Actor;
  settings: Settings;
}

async function savedRules({ actor }: Asker): Promise<string[]> {
  return (await actor.store.read.projects.find(actor.conversation.project))?.allowed ?? [];
}

export async function isAllowedInAdvance(asker: Asker, tool: string, subject?: string): Promise<boolean> {
  return isAllowed([...asker.settings.config.security.allow, ...(await savedRules(asker))], tool, subject);
}

/** Whether an ask rule matches. It beats `security.allow`, but not the user's "always" in this project. */
export async function isAskedFor(asker: Asker, tool: string, subject?: string): Promise<boolean> {
  const { ask } = asker.settings.config.security;
  const tools = tool === 'run_in_checkout' ? [tool, 'run_command'] : [tool];
  if (!(await Promise.all(tools.map((each) => isDenied(ask, each, subject)))).includes(true)) return false;
  const saved = (await savedRules(asker)).map((rule) => (rule.startsWith(UNASKED) ? rule.slice(UNASKED.length) : rule));
  return !(await isAllowed(saved, tool, subject));
}

/** The one gate for a tool's side effects: returns if the call may go ahead, asking the user where it must. */
export async function permit(asker: Asker, tool: string, key: string, risk: Risk): Promise<void> {
  const { subject, detail, why, isPermittedLater } = risk;
  const { deny } = asker.settings.config.security;
  if (deny.length > 0 && (await isDenied(deny, tool, subject))) {
    throw new CadreError('invalid-input', "Refused by a deny rule in the user's settings. Do not work around it.");
  }
  const danger = why && !(await isAllowedInAdvance(asker, tool, subject)) ? why : undefined;
  if (!danger && (isPermittedLater || !(await isAskedFor(asker, tool, subject)))) return;
  const answer = await askUser(asker.actor, `${key}:${exactRule(tool, subject)}`, {
    kind: 'tool',
    tool,
    detail: detail ?? subject ?? '',
    why: why ?? 'One of the ask rules in the settings matches it.',
    rule: (danger ? '' : UNASKED) + (await lastingRule(tool, subject)),
  });
  if (answer.decision === 'deny')
    throw new CadreError('invalid-input', withReason('The user denied this call.', answer));
}
