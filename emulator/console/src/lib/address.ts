import { useSyncExternalStore } from "react";

// What is in view lives in the URL's fragment, so that it can be reloaded and shared.

function subscribe(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function useAddress(): URLSearchParams {
  return new URLSearchParams(
    useSyncExternalStore(subscribe, () => location.hash.slice(1)),
  );
}

/** A link to the present address with some values changed. An empty one is removed. */
export function linkTo(changes: Record<string, string>): string {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.set(name, value);
    else address.delete(name);
  }
  return `#${address}`;
}

export function goTo(changes: Record<string, string>): void {
  location.hash = linkTo(changes);
}
