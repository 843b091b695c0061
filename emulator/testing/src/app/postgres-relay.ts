// A port that passes Postgres connections on to a sandbox. An app's pool outlives a
// test, so a connection that is next used in another sandbox is opened again there,
// unseen by the app, and given its settings and prepared statements again.
import { connect, createServer, type Server, type Socket } from "node:net";
import { within } from "../routing/current.js";
import { isStartup, redirect, SETTING } from "../routing/wire.js";

const CANCEL_REQUEST = 80877102;
const SYNC = message("S", "");
const BEGIN = message("Q", "begin\0");
/** SQL that makes or drops prepared statements. */
const PREPARING = /^\s*(prepare|deallocate|discard)\s/i;

export function postgresRelay(
  dbUrl: string,
  sandbox: () => string | null,
): Server {
  const { hostname, port } = new URL(dbUrl);
  const dial = () =>
    within(null, () => connect({ host: hostname, port: +port, noDelay: true }));
  const links = new Set<Link>();

  return createServer({ noDelay: true }, (client) => {
    let link: Link | undefined;
    const greet = (first: Buffer) => {
      if (isStartup(first)) {
        links.add((link = new Link(client, first, dial, sandbox)));
      } else if (first.readUInt32BE(4) === CANCEL_REQUEST) {
        for (const other of links) other.cancel(first);
        client.end();
      } else {
        client.write("N"); // No encryption, as at the emulator's own port.
      }
    };
    onMessages(
      client,
      () => link !== undefined,
      (next) => (link ? link.send(next) : greet(next)),
    );
    client.on("close", () => link && links.delete(link));
  });
}

/** One connection of the app, and the one to the emulator that now stands behind it. */
class Link {
  #server?: Socket;
  #sandbox: string | null = null;
  /** Whether the app waits for an answer. */
  #isBusy = true;
  #isInBlock = false;
  /** The key for cancelling that the app was given, and the one that works now. */
  #firstKey?: Buffer;
  #key?: Buffer;
  /** What a new connection must be sent to be like this one. Each gets one `ReadyForQuery`. */
  readonly #history = new Map<string, Buffer>();

  constructor(
    private readonly client: Socket,
    private readonly startup: Buffer,
    private readonly dial: () => Socket,
    private readonly wanted: () => string | null,
  ) {
    client.on("close", () => this.#server?.end());
    this.#open([], 0);
  }

  send(next: Buffer): void {
    if (typeOf(next) === "X") return void this.client.end();
    if (!this.#isBusy && (!this.#server || this.#sandbox !== this.wanted())) {
      const again = [...this.#history.values()];
      if (this.#isInBlock) again.push(BEGIN);
      this.#open(again, again.length + 1);
    }
    this.#isBusy = true;
    this.#remember(next);
    this.#server?.write(next);
  }

  cancel(request: Buffer): void {
    if (!this.#key || !this.#firstKey?.equals(request.subarray(8))) return;
    const current = Buffer.concat([request.subarray(0, 8), this.#key]);
    this.dial()
      .on("error", () => {})
      .end(current);
  }

  /** `unseen` is how many answers, counting the login's, the app does not expect. */
  #open(again: Buffer[], unseen: number): void {
    this.#server?.destroy();
    const server = (this.#server = this.dial());
    const id = (this.#sandbox = this.wanted());
    server.write(id === null ? this.startup : redirect(this.startup, id));
    for (const each of again) server.write(each);
    const hear = (next: Buffer) => {
      if (server !== this.#server) return;
      const type = typeOf(next);
      if (type === "K") this.#key = next.subarray(5);
      this.#firstKey ??= this.#key;
      // An idle connection hears this when its sandbox is deleted.
      if (type === "E" && !this.#isBusy) return this.#lose(server);
      const isFatal = type === "E" && next.includes("SFATAL\0");
      if (unseen > 0 && !isFatal) return void (unseen -= Number(type === "Z"));
      if (type === "Z") {
        this.#isBusy = false;
        this.#isInBlock = next.toString("latin1", 5) !== "I";
      }
      this.client.write(next);
    };
    onMessages(server, () => true, hear);
    server.on("close", () => this.#lose(server));
  }

  #lose(server: Socket): void {
    if (server !== this.#server) return;
    this.#server = undefined;
    server.destroy();
    if (this.#isBusy) this.client.end();
  }

  #remember(next: Buffer): void {
    const type = typeOf(next);
    if (!"PQC".includes(type)) return;
    const [first = "", second = ""] = next.toString("utf8", 5).split("\0", 2);
    const keep = (key: string, again: Buffer) => {
      this.#history.delete(key);
      this.#history.set(key, again);
    };
    const sql = type === "P" ? second : first;
    if (type === "C") this.#history.delete(first);
    else if (type === "P" && first !== "")
      keep(`S${first}`, Buffer.concat([next, SYNC]));
    else if (PREPARING.test(sql) || (SETTING.test(sql) && !this.#isInBlock))
      keep(`Q${sql}`, message("Q", `${sql}\0`));
  }
}

function typeOf(whole: Buffer): string {
  return whole.toString("latin1", 0, 1);
}

function message(type: string, body: string): Buffer {
  const whole = Buffer.from(`${type}\0\0\0\0${body}`);
  whole.writeUInt32BE(whole.length - 1, 1);
  return whole;
}

/** Cuts a stream into messages. Until a client has logged in, its own have no type. */
function onMessages(
  socket: Socket,
  hasType: () => boolean,
  handle: (whole: Buffer) => void,
): void {
  let header: Buffer | null = null;
  socket.on("error", () => socket.destroy());
  socket.on("readable", () => {
    while ((header ??= socket.read(hasType() ? 5 : 4))) {
      if (header.length < 4) return void socket.destroy();
      const length = header.readUInt32BE(header.length - 4) - 4;
      if (length < (hasType() ? 0 : 4) || length >= 2 ** 30)
        return void socket.destroy();
      const body: Buffer | null = length ? socket.read(length) : Buffer.of();
      if (!body || body.length < length) return;
      const whole = Buffer.concat([header, body]);
      header = null;
      handle(whole);
    }
  });
}
