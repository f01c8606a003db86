import { CadreError, type HookEvent, type ToolCall } from '@cadre/protocol';
import * as z from 'zod';
import type { Call, Outcome, Result, Tool } from '../agent/parts.ts';
import { listed } from '../base/text.ts';
import { type Actor, addressOf } from '../requests/actor.ts';
import { requireApprovedPlan } from '../requests/approvals.ts';
import { post } from '../requests/mail.ts';
import { understood } from './arguments.ts';
import type { HookVerdict } from './hooks/hooks.ts';
import { type HookedCall, hooksFor, toolHooks } from './hooks/tool-hooks.ts';
import { isWithheld } from './offer.ts';
import { permit } from './permission.ts';
import type { Kit, ToolDefinition } from './tool.ts';

function parse(tool: ToolDefinition, written: ToolCall['args'], unknown: string[] = []): never {
  const given = tool.shape ? understood(tool.adapt?.(written) ?? written, tool.shape, unknown) : written;
  const { data, error } = tool.schema.safeParse({ ...tool.blanks, ...(given as object) });
  if (!error) return data as never;
  const problems = [`Bad arguments for ${tool.name}:`, z.prettifyError(error), describeUnknown(tool, unknown)];
  throw new CadreError('invalid-input', problems.join('\n').trimEnd());
}

function describeUnknown({ name, spec }: ToolDefinition, unknown: string[]): string {
  const known = Object.keys(spec.parameters.properties ?? {}).join(', ') || 'no arguments';
  return unknown.length > 0 ? `[Not understood, so ignored: ${listed(unknown, 10)}. ${name} takes ${known}.]` : '';
}

function withPreface(outcome: Outcome, preface: string): Outcome {
  const prefaced = (result: Result): Result =>
    typeof result === 'string' ? `${preface}\n${result}` : { ...result, text: `${preface}\n${result.text}` };
  return typeof outcome === 'function' ? async (tx) => prefaced(await outcome(tx)) : prefaced(outcome);
}

/** Ends the run if a hook says so, and otherwise passes on what it has to tell the model. */
async function heed(actor: Actor, event: HookEvent, { halted, blocked, context }: HookVerdict): Promise<void> {
  if (halted) throw new CadreError('hook-blocked', `A ${event} hook stopped the agent: ${halted}`);
  const text = blocked ?? context;
  if (text) await actor.store.write((tx) => post(tx, addressOf(actor), { source: 'hook', from: event, text }));
}

/** What the PreToolUse hooks decide is stored, since the call may go on to wait for the user beyond a restart. */
async function screen(kit: Kit, call: Call, hooked: HookedCall): Promise<HookVerdict> {
  if ((await hooksFor(kit, 'PreToolUse', hooked)).length === 0) return {};
  return call.once('hooks', async () => {
    const verdict = await toolHooks(kit, 'PreToolUse', hooked);
    if (verdict.blocked && !verdict.halted)
      throw new CadreError('invalid-input', `A hook blocked this call: ${verdict.blocked}`);
    await heed(kit.actor, 'PreToolUse', verdict);
    return { asksUser: verdict.asksUser, updatedInput: verdict.updatedInput };
  });
}

/** Everything that stands between a call and its running: the mode, the plan, hooks, rules and the user. */
async function clear(tool: ToolDefinition, parsed: never, call: Call, kit: Kit, given: Kit): Promise<HookedCall> {
  const { actor } = kit;
  if (isWithheld(tool.name, actor.conversation)) {
    throw new CadreError('invalid-input', `The user has changed the mode, which now rules out ${tool.name}.`);
  }
  if (tool.writes) await requireApprovedPlan(actor);
  let args = parsed;
  let risk = (await tool.assess?.(args, given)) ?? {};
  const hooks = await screen(kit, call, { id: call.id, name: tool.name, args, subject: risk.subject });
  if (hooks.updatedInput) {
    args = parse(tool, hooks.updatedInput);
    risk = (await tool.assess?.(args, given)) ?? {};
  }
  const why = risk.why ?? (hooks.asksUser ? 'A hook wants you to decide.' : undefined);
  await permit(kit, tool.name, call.key, { detail: risk.subject ?? JSON.stringify(args, null, 2), ...risk, why });
  return { id: call.id, name: tool.name, args, subject: risk.subject };
}

/** The tool as the loop calls it: with what it needs, and only once it has been cleared. */
export function equipped(tool: ToolDefinition, kit: Kit): Tool {
  return {
    order: tool.order,
    async run(args, call) {
      const given = Object.fromEntries(tool.needs.map((need) => [need, kit[need]])) as unknown as Kit;
      const unknown: string[] = [];
      let parsed = parse(tool, args, unknown);
      // A call that has begun was cleared before it began.
      if (call.mark === undefined) {
        const cleared = await clear(tool, parsed, call, kit, given);
        kit.actor.signal.throwIfAborted();
        call.afterwards(async (result) =>
          heed(kit.actor, 'PostToolUse', await toolHooks(kit, 'PostToolUse', cleared, result)),
        );
        parsed = cleared.args as never;
        if (tool.startsOthers) await kit.workspace.listChanges();
      }
      const outcome = await tool.run(parsed, given, call);
      return unknown.length > 0 ? withPreface(outcome, describeUnknown(tool, unknown)) : outcome;
    },
  };
}
