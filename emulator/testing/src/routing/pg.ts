// node-postgres. A client or pool outlives a request, so each connection to the
// main database gets a twin for every sandbox that uses it.
import { AsyncResource } from "node:async_hooks";
import type { EventEmitter } from "node:events";
import Module, { createRequire } from "node:module";
import { currentSandbox, isDatabase, within } from "./current.js";

type Method<Self> = (this: Self, ...args: unknown[]) => unknown;

interface Client extends EventEmitter {
  host: string;
  port: number;
  user?: string;
  database?: string;
  connectionParameters: object;
  _types: unknown;
  connect: Method<Client>;
  query: Method<Client>;
  end: Method<Client>;
}

interface Pg {
  Client: { new (config: object): Client; prototype: Client };
  Pool: { prototype: { connect: Method<object> } };
}

const ENTRY = /[\\/]node_modules[\\/]pg[\\/]lib[\\/]index\.js$/;
const twins = new WeakMap<Client, Map<string, Client>>();

/** Changes each copy of `pg`: those that are loaded, and those that will be. */
export function routePg(): void {
  for (const [file, loaded] of Object.entries(
    createRequire(import.meta.url).cache,
  ))
    if (ENTRY.test(file) && loaded?.loaded) patch(loaded.exports);
  const prototype = Module.prototype as Module & {
    load(this: Module, file: string): void;
  };
  const load = prototype.load;
  prototype.load = function (file) {
    load.call(this, file);
    if (ENTRY.test(file)) patch(this.exports);
  };
}

function patch({ Client, Pool }: Pg): void {
  const { connect, query, end } = Client.prototype;
  const isMain = (client: Client) =>
    isDatabase(client.host, client.port) && client.database === "postgres";

  const twinOf = (client: Client, sandbox: string): Client => {
    const own = twins.get(client) ?? new Map<string, Client>();
    twins.set(client, own);
    const known = own.get(sandbox);
    if (known) return known;
    const twin = new Client({
      ...client.connectionParameters,
      database: sandbox,
      password: "postgres",
    });
    twin._types = client._types;
    own.set(sandbox, twin);
    // Its queries get the error. Deleting the sandbox is how it usually ends.
    const forget = () => void own.delete(sandbox);
    twin
      .on("error", forget)
      .on("end", forget)
      .connect((error: unknown) => {
        if (error) forget();
      });
    for (const event of ["notice", "notification"])
      twin.on(event, (message) => client.emit(event, message));
    return twin;
  };

  Client.prototype.connect = function (...args) {
    const bound = keepingContext(args);
    return within(null, () => connect.apply(this, bound));
  };
  Client.prototype.query = function (...args) {
    const sandbox = isMain(this) ? currentSandbox() : null;
    const target = sandbox === null ? this : twinOf(this, sandbox);
    return query.apply(target, keepingContext(args));
  };
  Client.prototype.end = function (...args) {
    for (const twin of twins.get(this)?.values() ?? []) end.call(twin);
    return end.apply(this, args);
  };
  const checkOut = Pool.prototype.connect;
  Pool.prototype.connect = function (...args) {
    return checkOut.apply(this, keepingContext(args));
  };
}

/** A callback would otherwise run in the sandbox of whoever opened or released the connection. */
function keepingContext(args: unknown[]): unknown[] {
  return args.map((arg) =>
    typeof arg === "function" ? AsyncResource.bind(arg as () => void) : arg,
  );
}
