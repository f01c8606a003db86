import { COMMAND_RULES } from '@cadre/protocol';
import * as z from 'zod';
import { words } from '../files/fields.ts';
import { canonicalTool, toolProblem } from './tool-names.ts';

const FORM = "must be a tool's name, or a name and a pattern, such as run_command(npm test*).";

/** A misspelt rule would match nothing, so its tool is checked like an agent's. */
export function rulesSchema(): z.ZodType<string[]> {
  const rule = words().transform((text, context) => {
    const [, tool, pattern = ''] = /^([^\s()]+)\s*(\(.*\))?$/s.exec(text) ?? [];
    const problem =
      tool === undefined ? FORM : !tool.includes('*') && !COMMAND_RULES.includes(tool) && toolProblem(tool);
    if (problem) context.addIssue(problem);
    return `${canonicalTool(tool ?? '')}${pattern}`;
  });
  return z.array(rule);
}
