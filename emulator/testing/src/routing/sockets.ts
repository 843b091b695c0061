// Any other Postgres driver. A connection to the main database goes to the sandbox
// that opens it. It refuses to serve another, where that shows: a driver that
// queues statements may send them as whoever used the connection first.
import { Socket } from "node:net";
import { currentSandbox, isDatabase, isTestRunning, once } from "./current.js";
import { asksForMain, isStartup, redirect } from "./wire.js";

/** The first bytes of the messages that begin a statement. */
const STATEMENT = /^[QPB]$/;

type Write = (this: Socket, ...args: unknown[]) => boolean;

export function routeSockets(): void {
  const connect = Socket.prototype.connect as (...args: unknown[]) => Socket;
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]) {
    const [first, second] = Array.isArray(args[0]) ? args[0] : args;
    const { host = "localhost", port } =
      typeof first === "object" && first !== null
        ? (first as { host?: string; port?: number | string })
        : {
            host: typeof second === "string" ? second : undefined,
            port: first,
          };
    if (isDatabase(host, Number(port))) watch(this, currentSandbox());
    return connect.apply(this, args);
  };
}

function watch(socket: Socket, sandbox: string | null): void {
  let isForMain = false;
  const write = function (this: Socket, data: unknown, ...rest: unknown[]) {
    const send = Socket.prototype.write as Write;
    if (!Buffer.isBuffer(data)) return send.call(this, data, ...rest);
    if (isStartup(data)) {
      isForMain = asksForMain(data);
      if (isForMain && sandbox !== null && !isTestRunning())
        once("driver", warnOfPools);
      const moved =
        isForMain && sandbox !== null ? redirect(data, sandbox) : data;
      return send.call(this, moved, ...rest);
    }
    const user = currentSandbox();
    const isStatement = STATEMENT.test(data.toString("latin1", 0, 1));
    if (!isForMain || !isStatement || user === sandbox)
      return send.call(this, data, ...rest);
    const owner = sandbox === null ? "the main database" : "another sandbox";
    const error = new Error(
      `This Postgres connection belongs to ${owner}. Open one in each test or request.`,
    );
    // Some drivers only say that the connection closed.
    process.emitWarning(error.message);
    this.destroy(error);
    return false;
  };
  // Connecting puts the usual method back on the socket.
  Object.defineProperty(socket, "write", {
    configurable: true,
    get: () => write,
    set: () => {},
  });
}

function warnOfPools(): void {
  process.emitWarning(
    "This Postgres driver's connections stay with the sandbox that opens them, so a pool can mix up tests that run at once. Only node-postgres follows each request.",
  );
}
