import { MutationCache, QueryClient } from "@tanstack/react-query";

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The backend may be on this machine, so being offline is no reason to wait.
    // supabase-js already retries what is worth retrying.
    queries: { networkMode: "always", retry: false, staleTime: 10_000 },
    mutations: { networkMode: "always" },
  },
  // Most figures derive from several tables, so any write refreshes all that is on screen.
  mutationCache: new MutationCache({
    onSuccess: () => void refreshQueries(),
    // The write may have been saved before its reply was lost, or refused because the session has ended.
    onError: () => void refreshQueries(),
  }),
});

export async function refreshQueries(): Promise<void> {
  // A first load that began before the change would otherwise be kept as fresh.
  await queryClient.cancelQueries();
  await queryClient.invalidateQueries();
}
