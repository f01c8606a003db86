import { hash } from 'node:crypto';
import { readers } from './readers.ts';
import type { CallTurn, ModelCall, Prompt, Wire, WireNode } from './types.ts';

export const digest = (value: unknown): string => hash('sha1', JSON.stringify(value));

/** Joins neighbours of one role, so that every wire yields alternating user and assistant turns. */
function alternate(turns: CallTurn[]): CallTurn[] {
  const joined: CallTurn[] = [];
  for (const next of turns) {
    const last = joined.at(-1);
    if (last?.role !== next.role) joined.push(next);
    else {
      last.text = [last.text, next.text].filter(Boolean).join('\n');
      last.calls.push(...next.calls);
      last.results.push(...next.results);
      last.media.push(...next.media);
      last.thinking.push(...next.thinking);
    }
  }
  return joined;
}

/** What a thinking signature binds: the system prompt, the tools and every earlier turn. */
export function prefixSignature({ system, tools, turns }: Prompt, length: number): string {
  const earlier = turns
    .slice(0, length)
    .map(({ role, text, calls, results }) => [role, text, calls.map(({ id }) => id), results]);
  return digest([system, tools.map(digest).sort(), earlier]);
}

const hasDuplicates = (values: string[]): boolean => new Set(values).size < values.length;

function historyFaults(prompt: Prompt, signed: boolean): string[] {
  const { turns } = prompt;
  const faults: string[] = [];
  const ids = (list: { id: string }[] = []): string[] => list.map(({ id }) => id).sort();
  if (turns[0]?.role !== 'user' || turns.at(-1)?.role !== 'user')
    faults.push('history must start and end with the user');
  turns.forEach((current, index) => {
    if (current.role === 'user' && ids(current.results).join() !== ids(turns[index - 1]?.calls).join())
      faults.push(`turn ${index}: tool results do not pair with the calls before them`);
    if (signed && current.thinking.some((signature) => signature !== prefixSignature(prompt, index)))
      faults.push(`turn ${index}: thinking signature is invalid or bound to a different conversation`);
  });
  if (hasDuplicates(turns.flatMap(({ calls }) => ids(calls)))) faults.push('duplicate tool call ids');
  return faults;
}

/** xAI, unlike the others, takes alternatives at the top of a schema, and its own CLI sends them. */
function toolFaults({ tools }: Prompt, provider: string): string[] {
  const faults = hasDuplicates(tools.map(({ name }) => name)) ? ['duplicate tool names'] : [];
  for (const { name, schema } of tools) {
    if (!/^[\w-]{1,64}$/.test(name)) faults.push(`tool name ${name} is not allowed`);
    if (schema?.type !== 'object' || (provider !== 'xai' && (schema.oneOf || schema.anyOf || schema.allOf)))
      faults.push(`tool ${name}: the schema must be a plain object`);
  }
  return faults;
}

/** Reads a request of any wire format into one shape. */
export function readRequest(wire: Wire, provider: string, body: WireNode): Omit<ModelCall, 'headers' | 'startedAt'> {
  const faults: string[] = [];
  const read = readers[wire](body, faults);
  const prompt = { ...read, turns: alternate(read.turns) };
  const signed = wire === 'anthropic' && body.thinking?.block_binding?.prefix_mismatch_behavior !== 'drop_block';
  faults.push(...historyFaults(prompt, signed), ...toolFaults(prompt, provider));
  const told = prompt.turns
    .filter(({ role }) => role === 'user')
    .map(({ text, results }) => [...results.map((result) => result.text), text].join('\n'));
  const text = [prompt.system, ...told].join('\n');
  const job = /^Job: (\w+)/.exec(prompt.system)?.[1];
  return {
    ...prompt,
    wire,
    provider,
    body,
    faults,
    model: body.model ?? '',
    toolNames: prompt.tools.map(({ name }) => name),
    who: job ? `job:${job}` : /\[\[agent:([\w-]+)\]\]/.exec(text)?.[1],
    step: prompt.turns.length - told.length,
    text,
    media: prompt.turns.flatMap(({ media }) => media),
    latest: told.at(-1) ?? '',
    results: prompt.turns.at(-1)?.results.map((result) => result.text) ?? [],
  };
}
