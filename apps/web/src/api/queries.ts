import type { ResponseOf, RouteName } from '@cadre/protocol';
import {
  hashKey,
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useRef } from 'react';
import { toast } from 'sonner';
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
    void queryClient.invalidateQueries();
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
      void queryClient.invalidateQueries();
    },
  }),
});

/** No event tells of a saved setting, so the tabs tell each other. */
const otherTabs = new BroadcastChannel('acted');
otherTabs.onmessage = () => void queryClient.invalidateQueries();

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

/**
 * Something that the user does. Asking for the same again while it runs does nothing.
 * A failure is shown as a toast, and all that is on screen is read again.
 */
export function useTask<Input = void, Output = unknown>(
  perform: (input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  const underWay = useRef(new Set<string>()).current;
  const task = useMutation({
    mutationFn: perform,
    onSettled: (_output, _error, input) => {
      underWay.delete(hashKey([input]));
      otherTabs.postMessage(null);
      void queryClient.invalidateQueries();
    },
  });
  const mutate: typeof task.mutate = (...given) => {
    const key = hashKey([given[0]]);
    if (underWay.has(key)) return;
    underWay.add(key);
    task.mutate(...given);
  };
  return { ...task, mutate };
}

export function useAction<Name extends Exclude<RouteName, ReadRoute>>(
  name: Name,
): UseMutationResult<ResponseOf<Name>, Error, InputOf<Name>> {
  return useTask((input: InputOf<Name>) => call(name, input));
}
