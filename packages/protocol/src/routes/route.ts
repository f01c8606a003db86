import * as z from 'zod';

export interface Route {
  summary: string;
  query?: z.ZodType;
  body?: z.ZodType;
  /** For a body that may hold far more JSON values than others do. */
  maxValues?: number;
  status?: 201 | 202;
  response: z.ZodType;
}

export const path = z.string().min(1).max(4096);
export const inProject = z.object({ cwd: path });
export const maybeInProject = inProject.partial();
export const count = (usual: number, most: number): z.ZodDefault<z.ZodCoercedNumber<number>> =>
  z.coerce.number<number>().int().min(1).max(most).default(usual);
export const done = z.object({});
