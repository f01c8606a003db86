import * as z from 'zod';
import { toolProblem } from '../agents/tool-names.ts';
import { words } from '../files/fields.ts';

/** Splits `tool(pattern)`. What has another form gives nothing. */
export function splitRule(rule: string): { tool: string; pattern?: string } | undefined {
  const [, tool, pattern] = /^([^\s()]+)\s*(?:\((.*)\))?$/s.exec(rule) ?? [];
  return tool === undefined ? undefined : { tool, pattern };
}

export function rulesSchema(): z.ZodType<string[]> {
  const rule = words().superRefine((text, context) => {
    const tool = splitRule(text)?.tool;
    const problem = tool
      ? toolProblem(tool)
      : "must be a tool's name, or a name and a pattern: run_command(npm test*).";
    if (problem) context.addIssue(problem);
  });
  return z.array(rule);
}
