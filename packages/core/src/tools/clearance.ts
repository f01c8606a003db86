import { CadreError, type HookEvent, type ToolCall } from '@cadre/protocol';
import * as z from 'zod';
import type { Call, Tool } from '../agent/parts.ts';
import { type Actor, addressOf } from '../requests/actor.ts';
import { requireApprovedPlan } from '../requests/approvals.ts';
import { post } from '../requests/mail.ts';
import type { HookVerdict } from './hooks/hooks.ts';
import { type HookedCall, toolHooks } from './hooks/tool-hooks.ts';
import { canWrite, isWithheld } from './offer.ts';
import { permit } from './permission.ts';
import type { Kit, ToolDefinition } from './tool.ts';

function parse(tool: ToolDefinition, args: ToolCall['args']): never {
  // Models often send null for an argument that they mean to leave out.
  const given = tool.name.startsWith('mcp__')
    ? args
    : Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const { data, error } = tool.schema.safeParse({ ...tool.blanks, ...given });
  if (error) throw new CadreError('invalid-input', `Bad arguments for ${tool.name}:\n${z.prettifyError(error)}`);
  return data as never;
}

/** Ends the run if a hook says so, and otherwise passes on what it has to tell the model. */
async function heed(actor: Actor, event: HookEvent, { halted, blocked, context }: HookVerdict): Promise<void> {
  if (halted) throw new CadreError('hook-blocked', `A ${event} hook stopped the agent: ${halted}`);
  const text = blocked ?? context;
  if (text) await actor.store.write((tx) => post(tx, addressOf(actor), { source: 'hook', from: event, text }));
}

/** Everything that stands between a call and its running: the mode, the plan, hooks, rules and the user. */
async function clear(
  tool: ToolDefinition,
  written: ToolCall['args'],
  call: Call,
  kit: Kit,
  given: Kit,
): Promise<HookedCall> {
  const { actor } = kit;
  if (isWithheld(tool.name, actor.conversation)) {
    throw new CadreError('invalid-input', `The user has changed the mode, which now rules out ${tool.name}.`);
  }
  if (tool.writes) await requireApprovedPlan(actor);
  let args = parse(tool, written);
  let risk = (await tool.assess?.(args, given)) ?? {};
  const hooks = await toolHooks(kit, 'PreToolUse', { id: call.id, name: tool.name, args, subject: risk.subject });
  if (hooks.blocked && !hooks.halted)
    throw new CadreError('invalid-input', `A hook blocked this call: ${hooks.blocked}`);
  await heed(actor, 'PreToolUse', hooks);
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
    order: canWrite([tool.name]) ? 'writing' : tool.keepsOrder ? 'ordered' : undefined,
    async run(args, call) {
      const given = Object.fromEntries(tool.needs.map((need) => [need, kit[need]])) as unknown as Kit;
      // A call that has begun was cleared before it began.
      if (call.mark !== undefined) return tool.run(parse(tool, args), given, call);
      const cleared = await clear(tool, args, call, kit, given);
      kit.actor.signal.throwIfAborted();
      call.afterwards(async (result) =>
        heed(kit.actor, 'PostToolUse', await toolHooks(kit, 'PostToolUse', cleared, result)),
      );
      return tool.run(cleared.args as never, given, call);
    },
  };
}
