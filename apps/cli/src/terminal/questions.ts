import type { Cadre } from '@cadre/core';
import { type Answer, type Approval, messageOf, type Question, type TrustItem } from '@cadre/protocol';

const WANTS = new Map([
  ['run_in_checkout', 'run this in your checkout'],
  ['reach_host', 'let this command use the network'],
]);

const indented = (text: string): string => text.replace(/^/gm, '    ');

export function describeTrust(items: TrustItem[]): string {
  return items.map(({ file, what, content }) => `${what} (${file})\n${indented(content)}`).join('\n');
}

export function describeTeam({ goal, plan, bindings, estimateUsd }: Extract<Question, { kind: 'team' }>): string {
  const members = plan.members.map(({ name, agentId, requirePlan }) => {
    const facts = [agentId, bindings[name]?.model, bindings[name]?.effort, requirePlan && 'plans first'];
    return `  ${name} (${facts.filter(Boolean).join(', ')})`;
  });
  const phases = plan.phases.flatMap(({ name, tasks }) => [
    `Tasks (${name}):`,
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

async function describeLanding(
  changes: Cadre['changes'],
  agent: string,
  { changeId, files, discards }: Extract<Question, { kind: 'landing' }>,
): Promise<string> {
  const { diff, change } = await changes
    .show(changeId)
    .catch((error) => ({ diff: messageOf(error), change: undefined }));
  const loss = discards ? [`Landing throws away your uncommitted edits to: ${discards.join(', ')}`] : [];
  return [diff, `The work of ${agent} is ready to land: ${files.join(', ')}`, ...(change?.notes ?? []), ...loss].join(
    '\n',
  );
}

/** Unless the rule is plainly this call's. */
function describeRule({ tool, detail, rule }: Extract<Question, { kind: 'tool' }>): string {
  return rule === `${tool}(${detail})` ? '' : `\nAlways would allow: ${rule}`;
}

/** All that the user needs to see to answer. */
export async function describeApproval({ changes }: Cadre, { agent, question }: Approval): Promise<string> {
  switch (question.kind) {
    case 'tool':
      return `${agent} wants to ${WANTS.get(question.tool) ?? `use ${question.tool}`}:\n${indented(question.detail)}\n${question.why}${describeRule(question)}`;
    case 'question':
      return [
        `${agent} asks: ${question.question}`,
        ...question.options.map((option, at) => `  ${at + 1}. ${option}`),
      ].join('\n');
    case 'plan':
      return `${agent} plans:\n${indented(question.plan)}`;
    case 'trust':
      return `This project’s settings would run:\n${describeTrust(question.items)}`;
    case 'landing':
      return describeLanding(changes, agent, question);
    case 'install':
      return `Landed work has new dependencies. Install them in your checkout, with no sandbox?\n${indented(question.commands.join('\n'))}`;
    case 'team':
      return describeTeam(question);
    case 'forge':
      return `${question.detail}\n${question.act === 'push' ? 'Push it?' : 'Have it repaired?'}`;
    case 'stalled-team':
      return `Nothing in the team can move. Yes sets it going again; no ends it.\n${question.detail}`;
  }
}

export function choicesFor(question: Question): string {
  const { kind } = question;
  if (kind === 'question')
    return `${question.options.length > 0 ? 'A number, your own' : 'Your'} answer, or - to let it decide:`;
  if (kind === 'plan') return '[y]es, [e]dit and approve, or [n]o with a comment to send it back:';
  if (kind === 'landing') return '[y]es, [n]o to hold it, or [n]o with a comment to send it back:';
  if (kind === 'install' || kind === 'forge') return '[y]es or [n]o:';
  const extra = { tool: ', [a]lways in this project', team: ', [e]dit and accept' }[kind as string] ?? '';
  return `[y]es${extra}, or [n]o with a reason if you like:`;
}

function readReply(options: string[], line: string): Answer | undefined {
  if (line === '-') return { decision: 'deny' };
  const picked = /^\d+$/.test(line) ? options[Number(line) - 1] : undefined;
  return line ? { decision: 'once', text: picked ?? line } : undefined;
}

/** Undefined when the line is none of the choices. `edit` accepts the plan that the user will write. */
export function readAnswer(question: Question, line: string): Answer | 'edit' | undefined {
  const { kind } = question;
  if (kind === 'question') return readReply(question.options, line);
  if (/^y(es)?$/i.test(line)) return { decision: 'once' };
  if (/^a(lways)?$/i.test(line) && kind === 'tool') return { decision: 'always' };
  if (/^e(dit)?$/i.test(line) && (kind === 'team' || kind === 'plan')) return 'edit';
  const denial = /^no?(?:$|[\s,.:]+)(.*)/is.exec(line);
  return denial ? { decision: 'deny', reason: denial[1] } : undefined;
}
