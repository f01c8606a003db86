import * as z from 'zod';
import { quote, suggest } from './nearest.ts';

export type Path = readonly PropertyKey[];
export type Complain = (path: Path, message: string) => void;

const KINDS: Record<string, string> = {
  array: 'a list, such as [a, b] or lines that begin with "- "',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'keys and values, indented below it',
  record: 'keys and values, indented below it',
  string: 'text (put it in quotes if it holds ": " or begins with a bracket)',
};

/** Gives the checked value, or makes one complaint for each thing that is wrong with it. */
export function validate<Value>(schema: z.ZodType<Value>, value: unknown, complain: Complain): Value | undefined {
  // Compiling a parser costs more than it saves on a schema that runs a few times.
  const result = schema.safeParse(value, { error: explain, jitless: true });
  if (!result.success) report(result.error.issues, [], complain);
  return result.data;
}

export function under(parent: Path, complain: Complain): Complain {
  return (path, message) => complain([...parent, ...path], message);
}

export function labelOf(path: Path): string {
  return z.core.toDotPath([...path]);
}

function report(issues: readonly z.core.$ZodIssue[], parent: Path, complain: Complain): void {
  for (const issue of issues) {
    const path = [...parent, ...issue.path];
    if (issue.code === 'invalid_union') {
      report(issue.errors.find(isOfTheRightKind) ?? issue.errors[0] ?? [], path, complain);
    } else if (issue.code === 'invalid_key') {
      report(issue.issues, path, complain);
    } else if (issue.code === 'unrecognized_keys') {
      const messages = issue.message.split('\n');
      for (const [index, key] of issue.keys.entries()) complain([...path, key], messages[index] ?? issue.message);
    } else {
      complain(path, issue.message);
    }
  }
}

function isOfTheRightKind(issues: z.core.$ZodIssue[]): boolean {
  return !issues.some((issue) => issue.code === 'invalid_type' && issue.path.length === 0);
}

/** Only a wrong choice is quoted back: any other value might be a key. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_value': {
      const valid = issue.values.map(String);
      if (typeof issue.input !== 'string') return `must be one of: ${valid.join(', ')}.`;
      return `cannot be ${quote(issue.input)}. ${suggest(issue.input, valid)}`;
    }
    case 'invalid_type':
      return issue.input == null ? 'needs a value.' : `must be ${KINDS[issue.expected] ?? issue.expected}.`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'must not be empty.';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
    case 'too_big':
      return `must be at most ${issue.maximum}.`;
    default:
      return undefined;
  }
}
