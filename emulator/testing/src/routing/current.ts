// Which sandbox the running code belongs to: that of the request or concurrent
// test that led to it, and else that of the one test that is running.
import { AsyncLocalStorage } from "node:async_hooks";

interface State {
  /** `null` stands for the main database. */
  storage: AsyncLocalStorage<string | null>;
  running: string | null;
  /** The ports on which emulators serve Postgres. */
  dbPorts: Set<number>;
  installed: Set<string>;
}

// A test runner may load this module a second time, beside `register`.
const KEY = Symbol.for("supabase-emulator.routing");
const state = ((globalThis as { [KEY]?: State })[KEY] ??= {
  storage: new AsyncLocalStorage(),
  running: null,
  dbPorts: new Set(),
  installed: new Set(),
});

const TAG = "EmulatorSandbox/";

/** The id of the running code's sandbox, or `null` for the main database. */
export function currentSandbox(): string | null {
  const own = state.storage.getStore();
  return own === undefined ? state.running : own;
}

/** Runs `work`, and all that it starts, in a sandbox or the main database. */
export function within<T>(sandbox: string | null, work: () => T): T {
  return state.storage.run(sandbox, work);
}

/** Names the sandbox of code that is within no other. */
export function setRunning(sandbox: string | null): void {
  state.running = sandbox;
}

/** Whether one test has the whole process. */
export function isTestRunning(): boolean {
  return state.running !== null;
}

/** The sandbox that a User-Agent names. As on the server, the last tag wins. */
export function sandboxOf(userAgent: string): string | null {
  const tags = userAgent.split(" ").filter((word) => word.startsWith(TAG));
  return tags.at(-1)?.slice(TAG.length) ?? null;
}

/** A User-Agent that names a sandbox, unless it names one already. */
export function tagged(userAgent: string, sandbox: string): string {
  return sandboxOf(userAgent) === null
    ? `${userAgent} ${TAG}${sandbox}`.trim()
    : userAgent;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|.*\.localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/** Notes where an emulator serves Postgres. No other port is ever routed. */
export function addDatabase(dbUrl: string): void {
  state.dbPorts.add(Number(new URL(dbUrl).port));
}

export function isDatabase(host: string, port: number): boolean {
  return isLoopback(host) && state.dbPorts.has(port);
}

/** Runs `install` the first time that this process asks for `name`. */
export function once(name: string, install: () => void): void {
  if (state.installed.has(name)) return;
  state.installed.add(name);
  install();
}
