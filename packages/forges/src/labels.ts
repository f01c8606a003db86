import * as z from 'zod';
import { Person, Text } from './shapes.ts';

/** Something that was done to an issue. A bot and a deleted account have no name. */
export interface Act {
  by: string | undefined;
  at: number;
}

export const Time = z.string().transform((time) => Date.parse(time));
export const Label = z.object({ name: Text });

export const ListedIssue = z.object({
  number: z.number(),
  user: Person,
  labels: z.array(Label),
  updated_at: Time,
  pull_request: z.unknown().optional(),
});
export type ListedIssue = z.output<typeof ListedIssue>;

export function isSameLabel(one: string | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}
