// Tags what `fetch`, `node:http` and WebSockets send to this machine. That takes
// in the app's calls to itself, and never another host.
import { subscribe } from "node:diagnostics_channel";
import { ClientRequest } from "node:http";
import { currentSandbox, isLoopback, tagged } from "./current.js";

/** A query parameter with which a socket asks for the main database. */
export const UNROUTED = "emulator_main";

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
}

function tagUndici(request: UndiciRequest): void {
  const sandbox = sandboxFor(new URL(request.origin).hostname, request.path);
  if (sandbox === null) return;
  const { headers } = request;
  if (typeof headers === "string") {
    const [line = "", agent = ""] =
      /^user-agent: (.*)\r\n/im.exec(headers) ?? [];
    request.headers = `${headers.replace(line, "")}user-agent: ${tagged(agent, sandbox)}\r\n`;
    return;
  }
  const at = headers.findIndex(
    (it, at) => at % 2 === 0 && /^user-agent$/i.test(it),
  );
  if (at < 0) headers.push("user-agent", tagged("", sandbox));
  else headers[at + 1] = tagged(String(headers[at + 1]), sandbox);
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
