import type { Question, TrustItem } from '@cadre/protocol';

export function describeTrust(items: TrustItem[]): string {
  return items.map(({ file, what, content }) => `${what} (${file})\n${content.replace(/^/gm, '    ')}`).join('\n');
}

function describeTeam({ goal, plan, bindings, estimateUsd }: Extract<Question, { kind: 'team' }>): string {
  const members = plan.members.map(({ name, agentId, requirePlan }) => {
    const facts = [agentId, bindings[name]?.model, bindings[name]?.effort, requirePlan && 'plans first'];
    return `  ${name} (${facts.filter(Boolean).join(', ')})`;
  });
  const phases = plan.phases.flatMap(({ name, tasks }) => [
    `Phase ${name}:`,
    ...tasks.map(
      ({ id, title, member, dependsOn }) =>
        `  ${id} ${title} (${member ?? 'anyone'}${dependsOn?.length ? `, after ${dependsOn.join(', ')}` : ''})`,
    ),
  ]);
  const missing = (plan.missing ?? []).map(
    ({ agentId, role }) => `Accepting creates the specialist ${agentId}: ${role}`,
  );
  const cost = estimateUsd === null ? 'unknown, since a model has no price' : `about $${estimateUsd.toFixed(2)}`;
  return [
    `A team for: ${goal}`,
    plan.reasoning,
    'Members:',
    ...members,
    ...phases,
    ...missing,
    `Estimated cost: ${cost}`,
  ].join('\n');
}

/** All that the user needs to see to answer. */
export function describeQuestion(agent: string, question: Question): string {
  switch (question.kind) {
    case 'tool':
      return `${agent} wants to use ${question.tool}:\n${question.detail.replace(/^/gm, '    ')}\n${question.why}`;
    case 'trust':
      return `This project’s settings would run:\n${describeTrust(question.items)}`;
    case 'landing':
      return `The work of ${agent} is ready to land: ${question.files.join(', ')}`;
    case 'team':
      return describeTeam(question);
    case 'stalled-team':
      return `Nothing in the team can move. Yes sets it going again; no ends it.\n${question.detail}`;
  }
}
