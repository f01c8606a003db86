import type { ResponseOf, RouteName } from '@cadre/protocol';
import {
  hashKey,
  keepPreviousData,
  MutationCache,
  type Query,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { toast } from 'sonner';
import { inTurn } from '../lib/in-turn.ts';
import { prepareToForget } from '../lib/kept.ts';
import { createStore } from '../lib/store.ts';
import { inPlainText } from '../lib/wording.ts';
import { call, type InputOf, isSettingsMistake } from './client.ts';

export type ReadRoute = Extract<RouteName, `GET ${string}`>;

const RECHECK_MS = 1500;

/** What is wrong with a settings file, for as long as it is. */
export const settingsMistake = createStore<string | null>(null);

/** No event tells of a saved file, so the read that met the mistake is repeated until it succeeds. */
function awaitMending(mistake: Error, read: () => Promise<unknown>): void {
  settingsMistake.set(mistake.message);
  const mended = (): void => {
    settingsMistake.set(null);
    void reread();
  };
  const refused = (error: Error): void => {
    if (isSettingsMistake(error)) awaitMending(error, read);
    else mended();
  };
  setTimeout(() => read().then(mended, refused), RECHECK_MS);
}

function noticeMistake(error: Error, { queryKey }: { queryKey: readonly unknown[] }): void {
  if (!isSettingsMistake(error) || settingsMistake.get()) return;
  awaitMending(error, () => call(...(queryKey as [ReadRoute, InputOf<ReadRoute>])));
}

/** The failure of every mutation is shown as a toast. */
function shownAlready(): void {}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so being offline says nothing about it.
    queries: { networkMode: 'always', retry: false, staleTime: 10_000 },
    mutations: { networkMode: 'always' },
  },
  queryCache: new QueryCache({ onError: noticeMistake }),
  mutationCache: new MutationCache({
    onError: (error) => {
      toast.error(inPlainText(error.message));
      // A refusal often means that the page is out of date.
      void reread();
    },
  }),
});

/** Reads all that is on screen again, or what is picked. Resolves once that shows answers asked for after this call. */
export async function reread(predicate: (query: Query) => boolean = () => true): Promise<void> {
  // A read that is under way may bring an old answer. Invalidating restarts it, except for these, which are cancelled.
  const isFirstOrUnseen = (query: Query): boolean => query.state.data === undefined || !query.isActive();
  await queryClient.cancelQueries({ predicate: (query) => predicate(query) && isFirstOrUnseen(query) });
  await queryClient.invalidateQueries({ predicate });
}

export function rereadRoute(name: ReadRoute): Promise<void> {
  return reread(({ queryKey }) => queryKey[0] === name);
}

/** No event tells of a saved setting, so the tabs tell each other. */
const otherTabs = new BroadcastChannel('acted');
otherTabs.onmessage = () => void reread();

function rereadInAllTabs(): Promise<void> {
  otherTabs.postMessage(null);
  return reread();
}

// No event tells that a slow provider has listed its models.
queryClient.setQueryDefaults<ResponseOf<'GET /providers'>>(['GET /providers'], {
  refetchInterval: ({ state }) => (state.data?.providers.some(({ isListing }) => isListing) ? RECHECK_MS : false),
});

// Nor does one tell that a worker has come or gone.
queryClient.setQueryDefaults(['GET /workers'], { refetchInterval: RECHECK_MS });

/** Reads a route and keeps it fresh; with no input it waits. */
export function useApi<Name extends ReadRoute>(
  name: Name,
  input: InputOf<Name> | null,
): UseQueryResult<ResponseOf<Name>> {
  return useQuery({ queryKey: [name, input], queryFn: () => call(name, input as InputOf<Name>), enabled: !!input });
}

/** Like `useApi`, but the last results stay in view while the next load. */
export function useSearch<Name extends ReadRoute>(
  name: Name,
  input: InputOf<Name> | null,
): UseQueryResult<ResponseOf<Name>> {
  return useQuery<ResponseOf<Name>>({
    queryKey: [name, input],
    queryFn: () => call(name, input as InputOf<Name>),
    enabled: !!input,
    placeholderData: keepPreviousData,
  });
}

type Task<Input, Output> = Omit<UseMutationResult<Output, Error, Input>, 'mutate' | 'mutateAsync'> & {
  /** `onDone` is called on success, unless the component has left the screen. What must happen anyway belongs in the task. */
  mutate(input: Input, onDone?: (output: Output) => void): void;
};

/**
 * Something that the user does. Asking for the same again while it runs does nothing.
 * A failure is shown as a toast, and all that is on screen is read again.
 * `saves` has the keys of the kept input that it saves, which is forgotten on success.
 */
export function useTask<Input = void, Output = unknown>(
  perform: (input: Input) => Promise<Output>,
  saves: string[] = [],
): Task<Input, Output> {
  const underWay = useRef(new Set<string>()).current;
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    return () => {
      isMounted.current = false;
    };
  }, []);
  const { mutateAsync, ...task } = useMutation({
    mutationFn: perform,
    onSettled: (_output, _error, input) => {
      underWay.delete(hashKey([input]));
      void rereadInAllTabs();
    },
  });
  const mutate = (input: Input, onDone?: (output: Output) => void): void => {
    const key = hashKey([input]);
    if (underWay.has(key)) return;
    underWay.add(key);
    const forgetSaved = prepareToForget(saves);
    mutateAsync(input).then((output) => {
      forgetSaved();
      if (isMounted.current) onDone?.(output);
    }, shownAlready);
  };
  return { ...task, mutate };
}

export function useAction<Name extends Exclude<RouteName, ReadRoute>>(
  name: Name,
  saves?: string[],
): Task<InputOf<Name>, ResponseOf<Name>> {
  return useTask((input: InputOf<Name>) => call(name, input), saves);
}

/**
 * A value that is saved as soon as it is chosen. The choice is shown until it has been read back, so that the next one
 * starts from it. Choices on one `subject` are saved in their order.
 */
export function useChoice<Value>(
  subject: string,
  saved: Value,
  save: (value: Value) => Promise<unknown>,
): [shown: Value, choose: (value: Value) => void] {
  const [unread, setUnread] = useState<{ value: Value }>();
  const { mutateAsync } = useMutation({
    mutationFn: (value: Value) => inTurn(subject, () => save(value)),
    onSuccess: rereadInAllTabs,
  });
  async function choose(value: Value): Promise<void> {
    const choice = { value };
    setUnread(choice);
    await mutateAsync(value).catch(shownAlready);
    setUnread((latest) => (latest === choice ? undefined : latest));
  }
  return [unread ? unread.value : saved, choose];
}
