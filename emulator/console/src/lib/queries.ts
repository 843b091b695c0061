import {
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useBackend, type Backend } from "./backend";

/** Reads from the backend in view. `live` reads again each second. */
export function useRead<T>(
  key: unknown[],
  read: (backend: Backend) => Promise<T>,
  { live = false }: { live?: boolean } = {},
): UseQueryResult<T> {
  const backend = useBackend();
  return useQuery({
    queryKey: [backend.url, ...key],
    queryFn: () => read(backend),
    refetchInterval: live && 1000,
    // Keeps a list in place while its next page or search loads.
    placeholderData: (last, query) =>
      query?.queryKey[0] === backend.url && query.queryKey[1] === key[0]
        ? last
        : undefined,
  });
}

/** Changes the backend in view. */
export function useChange<Input = void, Output = unknown>(
  change: (backend: Backend, input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  const backend = useBackend();
  return useMutation({ mutationFn: (input: Input) => change(backend, input) });
}
