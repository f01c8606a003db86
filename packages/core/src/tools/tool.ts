import type { Memory } from '@cadre/memory';
import type { ToolCall } from '@cadre/protocol';
import type { Models, ToolSpec } from '@cadre/providers';
import type { Settings, SettingsFiles } from '@cadre/settings';
import * as z from 'zod';
import type { Call, Outcome, Tool } from '../agent/parts.ts';
import type { Machine } from '../changes/sandbox.ts';
import type { Workspace } from '../changes/workspace.ts';
import type { Actor } from '../requests/actor.ts';
import type { Background } from '../requests/background.ts';
import type { Inheritance } from '../requests/conversations.ts';
import type { Shape } from './arguments.ts';
import type { Hooks } from './hooks/hooks.ts';
import type { Risk } from './permission.ts';

/** All that a tool may ask for. */
export interface Kit {
  actor: Actor;
  /** Those that the user had trusted when the run began. */
  settings: Settings;
  workspace: Workspace;
  machine: Machine;
  memory: Memory;
  hooks: Hooks;
  background: Background;
  models: Models;
  settingsFiles: SettingsFiles;
  /** What a child gets of this run's model and effort. */
  inheritance: Inheritance;
  /** Aborts when the request has settled. */
  lifetime: AbortSignal;
  /** Runs a conversation that has mail, and resolves when it has nothing more to do. */
  wake(conversationId: string): Promise<void>;
}

interface Definition<Args, Needs extends keyof Kit> {
  name: string;
  description: string;
  /** It is given these, and nothing else. */
  needs: Needs[];
  /** It is refused while an agent may only read. */
  writes?: boolean;
  order?: Tool['order'];
  /** It sets agents going who start from the target, and so wait for this one's edits or are said to lack them. */
  startsOthers?: boolean;
  /** Stand-ins for required arguments that the tool refuses in better words than a schema can. */
  blanks?: Record<string, string>;
  /** Puts arguments that other agents' tools take in another form, and not just under another name, into its own. */
  adapt?(written: ToolCall['args']): ToolCall['args'];
  /** What rules are matched against, and whether the user is asked. */
  assess?(args: Args, kit: Pick<Kit, Needs>): Promise<Risk>;
  run(args: Args, kit: Pick<Kit, Needs>, call: Call): Promise<Outcome>;
}

export interface ToolDefinition extends Definition<never, keyof Kit> {
  readonly spec: ToolSpec;
  readonly schema: z.ZodType;
  /** Of all its arguments. Left out if they are passed on as they were written. */
  readonly shape?: Shape;
}

/** Keywords that cost tokens on every call and tell a model nothing. The schema still enforces them. */
const UNSAID = new Set(['$schema', 'minLength', 'maxLength', 'maxItems', 'minimum', 'maximum', 'exclusiveMinimum']);

function parametersOf(shape: Shape): ToolSpec['parameters'] {
  return JSON.parse(JSON.stringify(shape, (key, value) => (UNSAID.has(key) || value?.isUnsaid ? undefined : value)));
}

/** An argument that is understood, for models that know it from elsewhere, but is not worth its tokens on every call. */
export function unsaid<Type extends z.ZodType>(type: Type): z.ZodOptional<Type> {
  return type.optional().meta({ isUnsaid: true });
}

/** The schema is built on first use, since most runs are offered few of the tools. */
export function defineTool<Fields extends z.ZodRawShape, Needs extends keyof Kit>(
  definition: Definition<z.output<z.ZodObject<Fields>>, Needs> & { args(): Fields },
): ToolDefinition {
  let schema: z.ZodType | undefined;
  let shape: Shape | undefined;
  let spec: ToolSpec | undefined;
  return {
    ...definition,
    get schema(): z.ZodType {
      schema ??= z.object(definition.args());
      return schema;
    },
    get shape(): Shape {
      shape ??= z.toJSONSchema(this.schema, { io: 'input' }) as Shape;
      return shape;
    },
    get spec(): ToolSpec {
      spec ??= {
        name: definition.name,
        description: definition.description,
        parameters: parametersOf(this.shape ?? {}),
      };
      return spec;
    },
  };
}

export function text(): z.ZodString {
  return z.string().trim().min(1);
}
