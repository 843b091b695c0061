// Tags what `fetch`, `node:http` and WebSockets send to this machine. That takes
// in the app's calls to itself, and never another host.
import { subscribe } from "node:diagnostics_channel";
import { ClientRequest } from "node:http";
import { currentSandbox, isLoopback, tagged } from "./current.js";

/** A query parameter with which a socket asks for the main database. */
export const UNROUTED = "emulator_main";

/** Only there for a framework's cache to see. It is never sent. */
const CACHE_KEY = "x-emulator-sandbox";

/** A request inside undici, the client behind `fetch` and `WebSocket`. */
interface UndiciRequest {
  origin: string | URL;
  path: string;
  /** Names and values in turn, or before undici 6, lines. */
  headers: string[] | string;
}

function sandboxFor(host: string, path: string): string | null {
  const isRouted = isLoopback(host) && !path.includes(`${UNROUTED}=`);
  return isRouted ? currentSandbox() : null;
}

export function routeHttp(): void {
  subscribe("undici:request:create", (message) =>
    tagUndici((message as { request: UndiciRequest }).request),
  );
  tagNodeHttp();
  keyFetchCaches();
}

function tagUndici(request: UndiciRequest): void {
  const { headers } = request;
  const flat = Array.isArray(headers)
    ? headers
    : headers.split("\r\n").flatMap((line) => line.split(/: (.*)/, 2));
  const pairs = flat.flatMap((name, at): [string, string][] =>
    name && at % 2 === 0 ? [[name, flat[at + 1] ?? ""]] : [],
  );
  const kept = pairs.filter(([name]) => name !== CACHE_KEY);
  const sandbox = sandboxFor(new URL(request.origin).hostname, request.path);
  if (sandbox === null && kept.length === pairs.length) return;
  if (sandbox !== null) {
    const agent = kept.find(([name]) => name.toLowerCase() === "user-agent");
    if (agent) agent[1] = tagged(agent[1], sandbox);
    else kept.push(["user-agent", tagged("", sandbox)]);
  }
  request.headers = Array.isArray(headers)
    ? kept.flat()
    : kept.map(([name, value]) => `${name}: ${value}\r\n`).join("");
}

/** `_implicitHeader` is the last moment at which a header can be set. */
function tagNodeHttp(): void {
  const prototype = ClientRequest.prototype as ClientRequest & {
    _implicitHeader(this: ClientRequest): void;
  };
  const writeHeaders = prototype._implicitHeader;
  prototype._implicitHeader = function () {
    const sandbox = sandboxFor(this.host, this.path);
    if (sandbox !== null) {
      const agent = String(this.getHeader("user-agent") ?? "");
      this.setHeader("user-agent", tagged(agent, sandbox));
    }
    writeHeaders.call(this);
  };
}

/**
 * Next.js replaces `fetch` with one that caches by URL and headers. So whatever
 * replaces it is given a header that differs for each sandbox.
 */
function keyFetchCaches(): void {
  const own = globalThis.fetch;
  const keyed = new WeakSet([own]);
  let current = own;
  Object.defineProperty(globalThis, "fetch", {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(replacement: typeof fetch) {
      // Tests put mocks there, and compare them and their arguments.
      const isNext = process.env.NEXT_RUNTIME !== undefined;
      current =
        isNext && !keyed.has(replacement)
          ? new Proxy(replacement, { apply: fetchWithKey })
          : replacement;
      if (isNext) keyed.add(current);
    },
  });
}

function fetchWithKey(
  target: typeof fetch,
  self: unknown,
  [input, init]: Parameters<typeof fetch>,
): Promise<Response> {
  const isRequest = input instanceof Request;
  const url = isRequest ? input.url : String(input);
  const sandbox = URL.canParse(url)
    ? sandboxFor(new URL(url).hostname, url)
    : null;
  if (sandbox === null) return target.call(self, input, init);
  const headers = new Headers(
    init?.headers ?? (isRequest ? input.headers : {}),
  );
  headers.set(CACHE_KEY, sandbox);
  return target.call(self, input, { ...init, headers });
}
