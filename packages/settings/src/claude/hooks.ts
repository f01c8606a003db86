import { HOOK_EVENTS, type HookConfig, type HookEvent, isRecord } from '@cadre/protocol';
import * as z from 'zod';
import { handlerShape, matcherSchema, toHook } from '../config/hooks.ts';
import { once } from '../files/fields.ts';
import { type Complain, under, validate } from '../files/validate.ts';

const groupSchema = once(() => z.object({ matcher: matcherSchema().nullable(), hooks: z.array(z.unknown()) }));
const handlerSchema = once(() => z.object(handlerShape()));

/** Reads Claude Code's hooks one by one, so that one that is broken or not supported costs only itself. */
export function readHooks(value: unknown, complain: Complain): HookConfig[] {
  if (value == null) return [];
  const events = validate(z.record(z.string(), z.unknown()), value, complain) ?? {};
  const unsupported = Object.keys(events).filter((name) => !HOOK_EVENTS.some((event) => event === name));
  if (unsupported.length > 0) complain([], `for ${unsupported.join(', ')} do not run: Cadre has no such events.`);
  return HOOK_EVENTS.flatMap((event) => {
    const groups = validate(z.array(z.unknown()), events[event] ?? [], under([event], complain)) ?? [];
    return groups.flatMap((group, index) => readGroup(event, group, under([event, index], complain)));
  });
}

function readGroup(event: HookEvent, value: unknown, complain: Complain): HookConfig[] {
  const skip: Complain = (path, message) => complain(path, `${message} The hook does not run.`);
  const group = validate(groupSchema(), value, skip);
  return (group?.hooks ?? []).flatMap((written, index) => {
    const fields = isRecord(written) ? written : {};
    if (typeof fields.type === 'string' && fields.type.trim().toLowerCase() !== 'command') {
      skip(['hooks', index], `has the type "${fields.type}", and Cadre runs only commands.`);
      return [];
    }
    const handler = validate(handlerSchema(), written, under(['hooks', index], skip));
    if (!handler) return [];
    const ignored = Object.keys(fields).filter((key) => !Object.hasOwn(handlerShape(), key));
    if (ignored.length > 0)
      complain(['hooks', index], `runs without its ${ignored.join(', ')}, which Cadre does not support.`);
    return toHook(event, group?.matcher ?? undefined, {
      ...handler,
      async: handler.async || fields.asyncRewake === true,
    });
  });
}
