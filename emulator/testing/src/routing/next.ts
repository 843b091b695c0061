// Next.js keeps the answers of `fetch` and `unstable_cache` for all requests. It
// puts its cache in a global for each, and starts every key with a prefix.
import { currentSandbox } from "./current.js";

interface IncrementalCache {
  fetchCacheKeyPrefix?: string;
}

export function keyNextCache(): void {
  const prefixes = new WeakMap<object, string | undefined>();
  const keyed: PropertyDescriptor & ThisType<object> = {
    configurable: true,
    get() {
      return (prefixes.get(this) ?? "") + (currentSandbox() ?? "");
    },
    set(prefix?: string) {
      prefixes.set(this, prefix);
    },
  };
  let current: IncrementalCache | undefined;
  Object.defineProperty(globalThis, "__incrementalCache", {
    configurable: true,
    get: () => current,
    set(cache: IncrementalCache | undefined) {
      current = cache;
      if (!cache || prefixes.has(cache)) return;
      prefixes.set(cache, cache.fetchCacheKeyPrefix);
      Object.defineProperty(cache, "fetchCacheKeyPrefix", keyed);
      // Next.js 14 renders with a second cache of this class, which it puts nowhere.
      const prototype: object = Object.getPrototypeOf(cache);
      if (prototype !== Object.prototype)
        Object.defineProperty(prototype, "fetchCacheKeyPrefix", keyed);
    },
  });
}
