import type { ToolSpec } from '@cadre/providers';
import type { Records } from '@cadre/store';
import * as z from 'zod';
import type { ActiveRun } from '../run/active-run.ts';
import type { Risk } from '../safety/permission.ts';

export type Result = string | { text: string; isError?: boolean; conversationId?: string };

/** A function is run in the transaction that stores its result, so that what it does happens exactly once. */
export type Outcome = Result | ((tx: Records) => Promise<Result>);

export interface Call {
  run: ActiveRun;
  id: string;
  /** Names this call for good, which its id alone may not. */
  key: string;
  /** What `begin` stored, if the call was under way when a process died. */
  mark: string | undefined;
  /** Stores that the call is under way, in one transaction with whatever `start` does. */
  begin(start: string | ((tx: Records) => Promise<string>)): Promise<string>;
}

interface Definition<Args> {
  name: string;
  description: string;
  /** It is refused while an agent may only read. */
  writes?: boolean;
  /** It takes effect after the earlier such calls of its reply, however long their hooks take. */
  keepsOrder?: boolean;
  /** Stand-ins for required arguments that the tool refuses in better words than a schema can. */
  blanks?: Record<string, string>;
  /** What rules are matched against, and whether the user is asked. */
  assess?(args: Args, call: Call): Promise<Risk>;
  run(args: Args, call: Call): Promise<Outcome>;
}

export interface Tool extends Definition<never> {
  readonly spec: ToolSpec;
  readonly schema: z.ZodType;
}

/** Keywords that cost tokens on every call and tell a model nothing. The schema still enforces them. */
const UNSAID = new Set(['$schema', 'minLength', 'maxLength', 'maxItems', 'minimum', 'maximum', 'exclusiveMinimum']);

function parametersOf(schema: z.ZodType): ToolSpec['parameters'] {
  const whole = z.toJSONSchema(schema, { io: 'input' });
  return JSON.parse(JSON.stringify(whole, (key, value) => (UNSAID.has(key) ? undefined : value)));
}

/** The schema is built on first use, since most runs are offered few of the tools. */
export function defineTool<Shape extends z.ZodRawShape>(
  definition: Definition<z.output<z.ZodObject<Shape>>> & { args(): Shape },
): Tool {
  let schema: z.ZodType | undefined;
  let spec: ToolSpec | undefined;
  return {
    ...definition,
    get schema(): z.ZodType {
      schema ??= z.object(definition.args());
      return schema;
    },
    get spec(): ToolSpec {
      spec ??= { name: definition.name, description: definition.description, parameters: parametersOf(this.schema) };
      return spec;
    },
  };
}

export function text(): z.ZodString {
  return z.string().trim().min(1);
}
