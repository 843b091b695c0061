// Runs all that an incoming request leads to in the sandbox that it names.
import type { EventEmitter } from "node:events";
import { Server as HttpServer, type IncomingMessage } from "node:http";
import { Server as HttpsServer } from "node:https";
import { sandboxOf, within } from "./current.js";

const REQUEST_EVENTS = new Set<unknown>([
  "request",
  "upgrade",
  "checkContinue",
]);

/** A tagged request waits for what `prepare` gives, if it gives anything. */
export function routeIncoming(prepare: () => Promise<void> | undefined): void {
  for (const { prototype } of [HttpServer, HttpsServer]) {
    const emit: EventEmitter["emit"] = prototype.emit;
    prototype.emit = function (
      this: EventEmitter,
      event: string,
      ...args: unknown[]
    ) {
      if (!REQUEST_EVENTS.has(event)) return emit.call(this, event, ...args);
      const [request, answer] = args as [IncomingMessage, EventEmitter];
      const sandbox = sandboxOf(request.headers["user-agent"] ?? "");
      const handle = () =>
        within(sandbox, () => emit.call(this, event, ...args));
      if (sandbox === null) return handle();
      // Their events come from the socket, which outlives the request.
      emitWithin(request, sandbox);
      emitWithin(answer, sandbox);
      const preparing = prepare();
      if (!preparing) return handle();
      void preparing.then(() => process.nextTick(handle));
      return true;
    };
  }
}

function emitWithin(emitter: EventEmitter, sandbox: string): void {
  const emit = emitter.emit.bind(emitter);
  emitter.emit = (event, ...args: unknown[]) =>
    within(sandbox, () => emit(event, ...args));
}
