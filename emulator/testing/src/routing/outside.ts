// What an app's server sends to other services. The sandbox's stubs may answer
// it, and it is recorded there. Loading this module turns that on.
import { AsyncResource } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { Agent, STATUS_CODES, type ClientRequest } from "node:http";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { fetchStatus, request } from "../control.js";
import type { OutboundRequest, Status } from "../types.js";
import { currentSandbox, isLoopback, once } from "./current.js";

/** What a stub answers. */
interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string;
  delay_ms: number;
}

type Sent = Pick<OutboundRequest, "headers" | "body" | "status">;

/** The emulator's part in one request. */
interface Exchange {
  stub: Answer | null;
  record(sent: Sent): Promise<void>;
}

/** The emulator keeps no more of a body. */
const KEPT_BODY = 2 ** 20;

/** Where this process has served requests. Until it has, it is no app's server. */
const ownPorts = new Set<number | undefined>();
let status: Status | undefined;

/** Runs work outside any request, where Next.js's `fetch` caches nothing. */
const detached = AsyncResource.bind(<Result>(work: () => Result) => work());

const portOf = (url: URL): number =>
  Number(url.port || (url.protocol === "https:" ? 443 : 80));

function isOutside(url: URL): boolean {
  if (ownPorts.size === 0 || !/^https?:$/.test(url.protocol)) return false;
  if (url.pathname.includes("/_emulator/")) return false;
  if (!isLoopback(url.hostname)) return true;
  const emulator = status ? [status.api_url, status.mail_url] : [];
  return !(
    ownPorts.has(portOf(url)) ||
    emulator.some((own) => URL.canParse(own) && new URL(own).port === url.port)
  );
}

/**
 * Asks for a stub. If a sandbox cannot be asked, as once its test has ended, the
 * request fails rather than reach the real service.
 */
async function begin(method: string, url: URL): Promise<Exchange | undefined> {
  const sandbox = currentSandbox();
  status ??= await detached(fetchStatus).catch(() => undefined);
  if (!status || !isOutside(url)) return undefined;
  const { api_url, service_role_key } = status;
  try {
    const base = sandbox === null ? api_url : `${api_url}/sandbox/${sandbox}`;
    const post = <Result>(route: string, more?: object) =>
      detached(() =>
        request<Result>(
          "POST",
          `${base}/_emulator/v1/outbound/${route}`,
          service_role_key,
          { method, url: url.href, ...more },
        ),
      );
    return {
      stub: await post<Answer | null>("match"),
      record: (sent) =>
        post<void>("records", {
          ...sent,
          source: "app",
          body: Buffer.from(sent.body).toString("utf8", 0, KEPT_BODY),
        }).catch(() => {}),
    };
  } catch (error) {
    if (sandbox === null) return undefined;
    throw error;
  }
}

/** Reads no more of an upload than the emulator keeps. */
async function startOfBody({ body }: Request): Promise<string> {
  const reader = body?.getReader();
  const chunks: Uint8Array[] = [];
  for (let room = KEPT_BODY; reader && room > 0;) {
    const { done, value } = await reader.read();
    if (done) break;
    const bytes = Buffer.from(value.slice(0, room));
    chunks.push(bytes);
    room -= bytes.length;
  }
  // For a clone, this settles only once the original has been sent.
  reader?.cancel().catch(() => {});
  return Buffer.concat(chunks).toString();
}

function watchFetch(): void {
  const plainFetch = globalThis.fetch;
  globalThis.fetch = async function fetch(input, init) {
    const given = input instanceof Request ? input : undefined;
    const address = given?.url ?? String(input);
    if (!URL.canParse(address) || !isOutside(new URL(address)))
      return plainFetch(input, init);
    const copy = new Request(given?.clone() ?? input, init);
    copy.signal.throwIfAborted();
    const exchange = await begin(copy.method, new URL(address));
    if (!exchange) return plainFetch(input, init);
    // A stream can be read once, and a request that goes out needs it.
    const isStream = Symbol.asyncIterator in Object(init?.body);
    const { stub, record } = exchange;
    const sent = {
      headers: Object.fromEntries(copy.headers),
      body: isStream && !stub ? "" : await startOfBody(copy),
    };
    if (!stub) {
      let response: Response | undefined;
      try {
        return (response = await plainFetch(input, init));
      } finally {
        await record({ ...sent, status: response?.status ?? null });
      }
    }
    await record({ ...sent, status: stub.status });
    const { signal } = copy;
    await setTimeout(stub.delay_ms, null, { signal }).catch(() => {});
    signal.throwIfAborted();
    const body = stub.body && copy.method !== "HEAD" ? stub.body : null;
    const response = new Response(body, stub);
    return Object.defineProperty(response, "url", { value: copy.url });
  };
}

/** An agent is given each request of `node:http` and `node:https` before it has a socket. */
function watchNodeHttp(): void {
  type Options = { port?: number | string; socketPath?: string };
  const prototype = Agent.prototype as Agent & {
    addRequest(this: Agent, outgoing: ClientRequest, options: Options): void;
  };
  const addRequest = prototype.addRequest;
  prototype.addRequest = function (outgoing, options) {
    const send = () => addRequest.call(this, outgoing, options);
    const { protocol, host, path, method } = outgoing;
    const name = host.includes(":") ? `[${host}]` : host;
    // A request to a proxy has the whole URL as its path.
    const address = path.startsWith("/")
      ? `${protocol}//${name}:${options.port}${path}`
      : path;
    if (options.socketPath || outgoing.hasHeader("upgrade")) return send();
    if (!URL.canParse(address) || !isOutside(new URL(address))) return send();
    const sent = observe(outgoing);
    begin(method, new URL(address))
      .then((exchange) => {
        if (exchange?.stub)
          return answer(outgoing, exchange.stub, (status) =>
            exchange.record(sent(status)),
          );
        if (exchange) onOutcome(outgoing, (it) => exchange.record(sent(it)));
        send();
      })
      .catch((error: Error) => {
        outgoing.destroy(error);
        outgoing.onSocket(idleSocket());
      });
  };
}

/** Copies what is written to a request, and gives a function that describes it. */
function observe(outgoing: ClientRequest): (status: number | null) => Sent {
  const chunks: Buffer[] = [];
  let size = 0;
  for (const name of ["write", "end"] as const) {
    const original = outgoing[name] as (...args: unknown[]) => never;
    outgoing[name] = (...args: unknown[]) => {
      const [chunk, encoding] = args;
      const named = typeof encoding === "string" ? encoding : "utf8";
      const bytes =
        typeof chunk === "string"
          ? Buffer.from(chunk, named as BufferEncoding)
          : chunk;
      if (bytes instanceof Uint8Array && size < KEPT_BODY) {
        chunks.push(Buffer.from(bytes));
        size += bytes.length;
      }
      return original.apply(outgoing, args);
    };
  }
  return (status) => ({
    headers: Object.fromEntries(
      Object.entries(outgoing.getHeaders()).map(([name, value]) => [
        name,
        [value].flat().join(", "),
      ]),
    ),
    body: Buffer.concat(chunks).toString(),
    status,
  });
}

/** Tells once of the status or the failure. A listener would change what Node does when there is none. */
function onOutcome(
  outgoing: ClientRequest,
  tell: (status: number | null) => void,
): void {
  const emit = outgoing.emit.bind(outgoing);
  let isTold = false;
  outgoing.emit = (event: string | symbol, ...args: unknown[]) => {
    if (!isTold && (event === "response" || event === "error")) {
      isTold = true;
      tell((args[0] as { statusCode?: number }).statusCode ?? null);
    }
    return emit(event, ...args);
  };
}

/** Gives a request a socket that leads nowhere, and on which the stub's answer arrives. */
function answer(
  outgoing: ClientRequest,
  { status, headers, body, delay_ms }: Answer,
  record: (status: number) => Promise<void>,
): void {
  const socket = idleSocket();
  const fields = Object.entries({
    ...headers,
    connection: "close",
    "content-length": Buffer.byteLength(body),
  }).map(([name, value]) => `${name}: ${value}\r\n`);
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}\r\n${fields.join("")}\r\n`;
  outgoing.once("finish", async () => {
    await record(status);
    await setTimeout(delay_ms);
    socket.push(outgoing.method === "HEAD" ? head : head + body);
    socket.push(null);
  });
  outgoing.onSocket(socket);
}

function idleSocket(): Socket {
  let timer: NodeJS.Timeout | undefined;
  const socket = new Duplex({ read() {}, write: (_, __, done) => done() });
  socket.once("close", () => clearTimeout(timer));
  return Object.assign(socket, {
    setKeepAlive: () => socket,
    setNoDelay: () => socket,
    setTimeout(ms: number, listener?: () => void) {
      clearTimeout(timer);
      if (listener) socket.once("timeout", listener);
      if (ms > 0)
        timer = globalThis.setTimeout(() => socket.emit("timeout"), ms);
      return socket;
    },
  }) as Socket;
}

once("outside", () => {
  subscribe("http.server.request.start", (message) =>
    ownPorts.add((message as { socket: Socket }).socket.localPort),
  );
  watchFetch();
  watchNodeHttp();
});
