// Next.js keeps the answers of `fetch` and `unstable_cache` for all requests. It
// puts its cache in a global for each, and starts every key with a prefix.
import { currentSandbox } from "./current.js";

interface IncrementalCache {
  fetchCacheKeyPrefix?: string;
}

export function keyNextCache(): void {
  const keyed = new WeakSet<object>();
  let current: IncrementalCache | undefined;
  Object.defineProperty(globalThis, "__incrementalCache", {
    configurable: true,
    get: () => current,
    set(cache: IncrementalCache | undefined) {
      current = cache;
      if (!cache || keyed.has(cache)) return;
      keyed.add(cache);
      const prefix = cache.fetchCacheKeyPrefix ?? "";
      Object.defineProperty(cache, "fetchCacheKeyPrefix", {
        get: () => prefix + (currentSandbox() ?? ""),
      });
    },
  });
}
