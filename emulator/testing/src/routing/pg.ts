// node-postgres. A client or pool outlives a request, so each connection to the
// main database gets a twin for every sandbox that uses it.
import { AsyncResource } from "node:async_hooks";
import type { EventEmitter } from "node:events";
import Module, { createRequire } from "node:module";
import { currentSandbox, isDatabase, within } from "./current.js";
import { SETTING } from "./wire.js";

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
const BEGINS = /^\s*(begin|start\s+transaction)\b/i;
const ENDS = /(^|;)\s*(commit|end|abort|rollback(?!\s+to))\b/i;

/** The connections in a transaction, whose settings may yet be undone. */
const inBlock = new WeakSet<Client>();
const twins = new WeakMap<Client, Map<string, Client>>();
/** The settings that a client has been given, which its later twins need too. */
const settings = new WeakMap<Client, Map<string, unknown[]>>();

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

  // The caller hears of an error from the connection that it used.
  const repeat = (client: Client, [text, values]: unknown[]) =>
    within(null, () =>
      query.call(client, text, Array.isArray(values) ? values : [], () => {}),
    );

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
    for (const args of settings.get(client)?.values() ?? []) repeat(twin, args);
    return twin;
  };

  Client.prototype.connect = function (...args) {
    const bound = keepingContext(args);
    return within(null, () => connect.apply(this, bound));
  };
  Client.prototype.query = function (...args) {
    const sandbox = isMain(this) ? currentSandbox() : null;
    const target = sandbox === null ? this : twinOf(this, sandbox);
    const text =
      typeof args[0] === "string"
        ? args[0]
        : ((args[0] as { text?: string })?.text ?? "");
    if (BEGINS.test(text)) inBlock.add(target);
    if (ENDS.test(text)) inBlock.delete(target);
    if (
      isMain(this) &&
      text === args[0] &&
      SETTING.test(text) &&
      !inBlock.has(target)
    ) {
      const known = settings.get(this) ?? new Map<string, unknown[]>();
      const key = JSON.stringify(args.slice(0, 2));
      known.delete(key);
      settings.set(this, known.set(key, args));
      for (const other of [this, ...(twins.get(this)?.values() ?? [])])
        if (other !== target) repeat(other, args);
    }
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
