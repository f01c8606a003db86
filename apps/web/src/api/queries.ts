import type { ResponseOf, RouteName } from '@cadre/protocol';
import {
  keepPreviousData,
  MutationCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { toast } from 'sonner';
import { call, type InputOf } from './client.ts';

export type ReadRoute = Extract<RouteName, `GET ${string}`>;

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so being offline says nothing about it.
    queries: { networkMode: 'always', retry: false, staleTime: 10_000 },
    mutations: { networkMode: 'always' },
  },
  mutationCache: new MutationCache({ onError: (error) => void toast.error(error.message) }),
});

/** Reads a route and keeps it fresh; with no input it waits. */
export function useApi<Name extends ReadRoute>(
  name: Name,
  input: InputOf<Name> | null,
): UseQueryResult<ResponseOf<Name>> {
  return useQuery({ queryKey: [name, input], queryFn: () => call(name, input as InputOf<Name>), enabled: !!input });
}

/** Like `useApi`, but the last results stay in view while the next load. */
export function useSearch<Name extends ReadRoute>(name: Name, input: InputOf<Name>): UseQueryResult<ResponseOf<Name>> {
  return useQuery<ResponseOf<Name>>({
    queryKey: [name, input],
    queryFn: () => call(name, input),
    placeholderData: keepPreviousData,
  });
}

/** Something that the user does. A failure is shown as a toast, and all that is on screen is read again. */
export function useTask<Input = void, Output = unknown>(
  perform: (input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  return useMutation({ mutationFn: perform, onSettled: () => void queryClient.invalidateQueries() });
}

export function useAction<Name extends Exclude<RouteName, ReadRoute>>(
  name: Name,
): UseMutationResult<ResponseOf<Name>, Error, InputOf<Name>> {
  return useTask((input: InputOf<Name>) => call(name, input));
}
