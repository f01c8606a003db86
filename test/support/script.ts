import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelCall, ScriptedReply } from '@cadre/testkit';

export type Step =
  ScriptedReply | ((call: ModelCall) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>);

/** By agent id or `job:<name>`. A list is read by how many replies the conversation holds; a single step answers every call. */
export type Script = Record<string, Step | Step[]>;

export const say = (text: string): ScriptedReply => ({ text });
export const sayJson = (value: unknown): ScriptedReply => say(JSON.stringify(value));
export const use = (tool: string, args: object = {}): ScriptedReply => ({ calls: [[tool, args]] });
export const inOneReply = (...replies: ScriptedReply[]): ScriptedReply => ({
  calls: replies.flatMap(({ calls = [] }) => calls),
});

export const read = (path = 'README.md') => use('read_file', { path });
export const write = (path: string, content: string) => use('write_file', { path, content });
export const edit = (path: string, oldString: string, newString: string) =>
  use('edit_file', { path, oldString, newString });
export const sh = (command: string, options = {}) => use('run_command', { command, ...options });
export const delegate = (...ids: string[]) =>
  inOneReply(...ids.map((agentId) => use('run_specialist', { agentId, task: `The part of ${agentId}.` })));

/** A reply that never comes, unless the caller hangs up. */
export const hang: ScriptedReply = { text: 'Too late.', delayMs: 600_000 };

export const task = (id: string, member?: string, ...dependsOn: string[]) => ({
  id,
  title: `Task ${id}`,
  brief: `Do job_${id}.`,
  member,
  dependsOn,
});

/** The planner's answer. A member given as a string is named after its agent. */
export const plan = (members: (string | object)[], ...phases: object[][]) =>
  sayJson({
    reasoning: 'One member for each part.',
    members: members.map((member) => (typeof member === 'string' ? { name: member, agentId: member } : member)),
    phases: phases.map((tasks, index) => ({ name: `Phase ${index + 1}`, tasks })),
  });

export async function eventually<Value>(look: () => Value | Promise<Value>, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(20)) {
    const value = await look();
    if (value) return value as NonNullable<Exclude<Awaited<Value>, false>>;
  }
  throw new Error(`It never came true: ${look}`);
}

/** Gives a reply once something has happened. */
export const after =
  (look: () => unknown, reply: ScriptedReply): Step =>
  () =>
    eventually(look).then(() => reply);

/** Each step made with the result waits until `count` of them have been reached. */
export function meeting(count: number): (reply: ScriptedReply) => () => Promise<ScriptedReply> {
  let present = 0;
  return (reply) => async () => {
    present += 1;
    await eventually(() => present >= count);
    return reply;
  };
}

export async function replyFrom(script: Script, call: ModelCall): Promise<ScriptedReply> {
  const steps = script[call.who ?? ''];
  const step = Array.isArray(steps) ? steps[call.step] : steps;
  const reply = typeof step === 'function' ? await step(call) : step;
  const thinking = call.wire === 'anthropic' ? '' : undefined;
  return {
    thinking,
    ...(reply ?? (call.who === 'job:capture' ? sayJson({ facts: [] }) : say(`${call.who} has finished.`))),
  };
}
