// A port that passes HTTP and WebSockets on to the emulator, tagged for a sandbox.
import {
  createServer,
  request,
  type IncomingMessage,
  type Server,
} from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { tagged, within } from "../routing/current.js";

export function httpRelay(url: string, sandbox: () => string | null): Server {
  const { hostname: host, port } = new URL(url);
  const headersOf = ({ headers }: IncomingMessage) => {
    const id = sandbox();
    if (id === null) return headers;
    return {
      ...headers,
      "user-agent": tagged(headers["user-agent"] ?? "", id),
    };
  };

  const server = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = headersOf(incoming);
    const onward = request({ host, port, method, path, headers, agent: false });
    onward.on("error", () => outgoing.destroy());
    onward.on("response", (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      pipeline(answer, outgoing, () => {});
    });
    outgoing.on("close", () => onward.destroy());
    within(null, () => incoming.pipe(onward));
  });
  // Closing an idle connection could cross with a request on it.
  server.keepAliveTimeout = 0;

  return server.on("upgrade", (incoming, socket, head) => {
    const onward = connect(Number(port), host);
    const lines = Object.entries(headersOf(incoming)).map(
      ([name, value]) => `${name}: ${value}\r\n`,
    );
    onward.write(`GET ${incoming.url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    onward.write(head);
    pipeline(socket, onward, socket, () => {});
  });
}
