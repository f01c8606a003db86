import type { ResponseOf, RouteName, Routes } from '@cadre/protocol';
import type * as z from 'zod';

type Parsed<Name extends RouteName, Part extends string> =
  Routes[Name] extends Record<Part, infer Schema> ? z.output<Schema> : undefined;

interface Input<Name extends RouteName> {
  id: string;
  /** Aborts when the client goes away. */
  signal: AbortSignal;
  query: Parsed<Name, 'query'>;
  body: Parsed<Name, 'body'>;
}

/** A route with nothing to say need give nothing. */
type Output<Name extends RouteName> = string extends keyof ResponseOf<Name> ? unknown : ResponseOf<Name>;

export type Handlers = { [Name in RouteName]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> };

/** Those of the routes whose paths begin with one of these words. */
export type HandlersUnder<Word extends string> = Pick<Handlers, Extract<RouteName, `${string} /${Word}${string}`>>;
