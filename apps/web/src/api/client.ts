import type { Failure, ResponseOf, RouteName, Routes } from '@cadre/protocol';
import type * as z from 'zod';
import { createStore } from '../lib/store.ts';
import { inScreenWords } from '../lib/wording.ts';

export const API = '/api/v1';

type Part<Name extends RouteName, Key extends 'query' | 'body'> =
  Routes[Name] extends Record<Key, infer Schema> ? Record<Key, z.input<Schema>> : unknown;

export type InputOf<Name extends RouteName> = (Name extends `${string}:id${string}` ? { id: string } : object) &
  Part<Name, 'query'> &
  Part<Name, 'body'>;

interface AnyInput {
  id?: string;
  query?: Record<string, string | number | undefined>;
  body?: unknown;
}

export const signedOut = createStore(false);

function addressOf(path: string, { id = '', query = {} }: AnyInput): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value !== undefined) search.set(key, String(value));
  return `${API}${path.replace(':id', encodeURIComponent(id))}${search.size ? `?${search}` : ''}`;
}

class Refusal extends Error {
  readonly code: Failure['code'];

  constructor({ code, message }: Failure) {
    super(code === 'invalid-config' ? message : inScreenWords(message));
    this.code = code;
  }
}

export function isNotFound(error: Error | null): boolean {
  return error instanceof Refusal && error.code === 'not-found';
}

export function isSettingsMistake(error: Error): boolean {
  return error instanceof Refusal && error.code === 'invalid-config';
}

/** Rejects with an error whose message is fit to show. */
export async function call<Name extends RouteName>(
  name: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
): Promise<ResponseOf<Name>> {
  const [method, path = ''] = name.split(' ');
  const { body = {} } = input as AnyInput;
  const payload =
    method === 'GET' ? {} : { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(addressOf(path, input as AnyInput), { method, signal, ...payload }).catch(
    (cause: unknown) => {
      throw new Error('Cadre does not answer. Check that `cadre serve` is running.', { cause });
    },
  );
  signedOut.set(response.status === 401);
  if (response.ok) return response.json();
  const failure = await response.json().catch(() => undefined);
  throw failure?.error ? new Refusal(failure.error) : new Error(`Cadre answered with status ${response.status}.`);
}
