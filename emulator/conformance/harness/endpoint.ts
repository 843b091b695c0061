import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A request that an endpoint has had. */
export interface Received {
  method?: string;
  url?: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Responder = (response: ServerResponse, request: Received) => void;

/** A developer's own app on a free port, until the test ends. */
export async function startEndpoint(respond: Responder) {
  const endpoint = { port: 0, requests: [] as Received[], respond, close };
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    endpoint.requests.push(request);
    endpoint.respond(response, request);
  });
  function close(): void {
    server.close().closeAllConnections();
  }
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(close);
  endpoint.port = (server.address() as AddressInfo).port;
  return endpoint;
}

/** Answers with JSON. */
export function json(body: unknown, status: number = 200): Responder {
  return (response) =>
    response
      .writeHead(status, { "content-type": "application/json" })
      .end(JSON.stringify(body));
}
