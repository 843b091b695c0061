// An app server that serves one test at a time. It needs no tag, and so may be in any
// language: it is given URLs of its own, which lead to the sandbox that it follows.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  connect,
  createServer,
  type AddressInfo,
  type Server,
  type Socket,
} from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Emulator } from "../emulator.js";
import type { Sandbox } from "../sandbox.js";
import { httpRelay } from "./http-relay.js";
import { postgresRelay } from "./postgres-relay.js";

const HOST = "127.0.0.1";
const OUTPUT_LENGTH = 64 * 1024;
const POLL_MS = 25;
const GRACE_MS = 2000;

/** How to run an app. */
export interface AppOptions {
  /** A shell command that listens on `$PORT`, at 127.0.0.1. */
  command: string;
  cwd?: string;
  /** More variables. `${NAME}` in a value is one of ours, such as `${SUPABASE_DB_URL}`. */
  env?: Record<string, string>;
  /** How long it may take to listen, in milliseconds. By default, a minute. */
  timeout?: number;
}

/** A running app. */
export interface App {
  url: string;
  /** Leads the app's URLs to a sandbox, or with `null` to the main database, as at first. */
  follow(sandbox: Sandbox | null): void;
  /** What the app has printed. */
  output(): string;
  stop(): Promise<void>;
}

/** Starts an app, and waits until it listens. */
export async function startApp(
  { status }: Emulator,
  { command, cwd, env = {}, timeout = 60_000 }: AppOptions,
): Promise<App> {
  let followed: string | null = null;
  const relays = new Relays(() => followed);

  const ours: Record<string, string> = {
    SUPABASE_URL: await relays.open(status.api_url, httpRelay),
    SUPABASE_DB_URL: await relays.open(status.db_url, postgresRelay),
    MAILPIT_URL: await relays.open(status.mail_url, httpRelay),
    SUPABASE_ANON_KEY: status.anon_key,
    SUPABASE_SERVICE_ROLE_KEY: status.service_role_key,
    PORT: String(await freePort()),
  };
  const theirs = Object.entries(env).map(([name, value]) => [
    name,
    value.replace(/\$\{(\w+)\}/g, (whole, key: string) => ours[key] ?? whole),
  ]);
  const child = spawn(command, {
    cwd,
    env: { ...process.env, ...ours, ...Object.fromEntries(theirs) },
    shell: true,
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  const print = (text: string) => {
    output = (output + text).slice(-OUTPUT_LENGTH);
  };
  for (const pipe of [child.stdout, child.stderr])
    pipe.setEncoding("utf8").on("data", print);
  let hasEnded = false;
  const ended = once(child, "close")
    .catch((error: Error) => print(error.message))
    .then(() => (hasEnded = true));

  const release = endWithThisProcess(child.pid);
  const stop = async () => {
    signalTree(child.pid, "SIGTERM");
    await Promise.race([ended, sleep(GRACE_MS, null, { ref: false })]);
    signalTree(child.pid, "SIGKILL");
    release();
    relays.close();
  };

  const deadline = Date.now() + timeout;
  while (!(await isListening(Number(ours.PORT)))) {
    if (hasEnded || Date.now() > deadline) {
      const fault = hasEnded ? "ended before it" : `in ${timeout} ms never`;
      await stop();
      throw new Error(
        `\`${command}\` ${fault} listened on $PORT (${ours.PORT}):\n${output}`,
      );
    }
    await sleep(POLL_MS);
  }
  return {
    url: `http://${HOST}:${ours.PORT}`,
    follow: (sandbox) => void (followed = sandbox?.id ?? null),
    output: () => output,
    stop,
  };
}

type Relay = (url: string, sandbox: () => string | null) => Server;

class Relays {
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();

  constructor(private readonly sandbox: () => string | null) {}

  /** Gives the URL that stands in for `url`. */
  async open(url: string, relay: Relay): Promise<string> {
    const server = relay(url, this.sandbox).on("connection", (socket) => {
      this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket)));
    });
    this.#servers.push(server);
    return url.replace(new URL(url).host, `${HOST}:${await listen(server)}`);
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, HOST), "listening");
  return (server.address() as AddressInfo).port;
}

async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, HOST);
  return once(socket, "connect")
    .then(Boolean, () => false)
    .finally(() => socket.destroy());
}

/** Kills a shell's tree when this process ends, until the function that it gives is called. */
function endWithThisProcess(pid: number | undefined): () => void {
  if (pid === undefined || process.platform === "win32") {
    const kill = () => signalTree(pid, "SIGKILL");
    process.once("exit", kill);
    return () => process.off("exit", kill);
  }
  // A signal skips `exit` handlers, but still closes the pipe that this reads.
  const watcher = spawn(`read _; kill -s KILL -- -${pid}`, {
    shell: true,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  return () => watcher.kill();
}

/** Signals a shell and all that it started. */
function signalTree(pid: number | undefined, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  if (process.platform === "win32")
    return void spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  try {
    process.kill(-pid, signal);
  } catch {
    // They have all ended.
  }
}
