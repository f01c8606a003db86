import { type Agent, type Conversation, EFFORTS, type Effort, type EffortFit } from '@cadre/protocol';

export function requestedEffort(
  conversation: Pick<Conversation, 'pickedEffort' | 'inheritedEffort' | 'mode'>,
  agent: Pick<Agent, 'effort'>,
): Effort | null {
  if (conversation.pickedEffort) return conversation.pickedEffort;
  if (conversation.mode === 'deep') return 'max';
  return agent.effort ?? conversation.inheritedEffort;
}

/** The nearest level that the model offers; of two equally near, the lower. */
export function fitEffort(requested: Effort | null, offered: readonly Effort[]): EffortFit {
  if (!requested) return { requested, used: null };
  const distance = (level: Effort): number => Math.abs(EFFORTS.indexOf(level) - EFFORTS.indexOf(requested));
  const [used = null] = EFFORTS.filter((level) => offered.includes(level)).sort((a, b) => distance(a) - distance(b));
  return { requested, used };
}
