// Several connections that take turns, one statement at a time.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const TICK_MS = 5;

/**
 * A connection that gives every value as text.
 * @param {string} connectionString
 * @returns {Promise<pg.Client>}
 */
export async function connect(connectionString) {
  const client = new pg.Client({
    connectionString,
    types: { getTypeParser: () => String },
    connectionTimeoutMillis: 30_000,
    query_timeout: 30_000,
  });
  client.on("error", () => {}); // A lost connection also rejects the query, which reports it.
  await client.connect();
  return client;
}

/**
 * @param {pg.QueryArrayResult<(string | null)[]>} answer
 * @param {string} sql
 * @returns {string}
 */
function describe({ command, rowCount, fields, rows }, sql) {
  const lines = rows.map((row) =>
    row.map((text) => (text === null ? "NULL" : text || "(empty)")).join(" "),
  );
  if (rows.length > 0) return `rows ${lines.join(" | ")}`;
  if (fields.length > 0) return "no rows";
  if (sql === "commit" && command === "ROLLBACK") return "rolled back";
  return rowCount === null ? "ok" : `count ${rowCount}`;
}

/** One connection, whose results are in the words of a scenario. */
export class Session {
  /** @type {string[]} */
  #heard = [];
  #closed;
  pid = "";
  /** @type {Promise<void> | undefined} */
  running;
  /** @type {string | undefined} */
  result;
  /** @type {string | undefined} The message of the latest error. */
  message;
  gone = false;

  /**
   * @param {string} who
   * @param {pg.Client} client
   */
  constructor(who, client) {
    this.who = who;
    this.client = client;
    this.#closed = new Promise((done) => client.once("end", () => done(null)));
    client.on("notification", ({ channel, payload }) =>
      this.#heard.push(`${channel}:${payload}`),
    );
  }

  /**
   * @param {string} who
   * @param {string} url
   * @returns {Promise<Session>}
   */
  static async open(who, url) {
    const session = new Session(who, await connect(url));
    const { rows } = await session.client.query("select pg_backend_pid()");
    session.pid = rows[0].pg_backend_pid;
    return session;
  }

  /**
   * @param {string} sql
   * @returns {Promise<string>}
   */
  async execute(sql) {
    // Postgres reports an error before it lets go of the locks, so a step ends only at ReadyForQuery.
    const ready = new Promise((done) =>
      this.client.once("drain", () => done(null)),
    );
    const result = await this.client
      .query({ text: sql, rowMode: "array" })
      .then(
        (answer) => describe([answer].flat().at(-1) ?? answer, sql),
        (error) => {
          this.message = error.message;
          return `error ${error.code}`;
        },
      );
    await Promise.race([ready, this.#closed]);
    return [result, ...this.#heard.splice(0)].join(", heard ");
  }

  /** @returns {void} */
  hangUp() {
    this.gone = true;
    this.client.connection.stream.destroy();
  }
}

/** Sessions, and one more connection that sees which of them wait. */
export class Sessions {
  /** @type {Session[]} */
  all = [];
  /** @type {Map<string, string[]>} The pids that each waiting pid was last seen to wait for. */
  #blockers = new Map();
  /** @type {Promise<void> | undefined} */
  #asking;

  /**
   * @param {pg.Client} monitor
   * @param {number} timeoutMs
   */
  constructor(monitor, timeoutMs = 2000) {
    this.monitor = monitor;
    this.timeoutMs = timeoutMs;
  }

  /**
   * @param {string} url
   * @param {Iterable<string>} names
   * @returns {Promise<void>}
   */
  async open(url, names) {
    for (const who of names) this.all.push(await Session.open(who, url));
  }

  /**
   * Sends a statement, and waits until every session is idle or waits for an idle one.
   * @param {string} who
   * @param {string} sql
   * @param {boolean} endsItself Whether its wait ends with no other step, as by a time-out.
   * @returns {Promise<string[]>} Its result, and those of the steps that it released.
   */
  async step(who, sql, endsItself = false) {
    const session = this.all.find((each) => each.who === who);
    if (!session || session.running || session.gone)
      throw new Error(`${who} is waiting or has quit, before: ${sql}`);
    for (const each of this.all) each.result = each.message = undefined;
    if (sql === "\\quit") {
      session.result = "ok";
      session.hangUp();
    } else {
      session.running = session.execute(sql).then((result) => {
        Object.assign(session, { running: undefined, result });
      });
    }
    if (!(await this.#settle(endsItself ? session : undefined)))
      return ["timed out"];
    const released = this.all.filter((each) => each !== session && each.result);
    return [
      session.result ?? "waits",
      ...released.map(({ who, result }) => `${who}: ${result}`),
    ];
  }

  /** @returns {Session[]} The idle sessions that a waiting one waits for. */
  awaited() {
    const pids = this.all.flatMap(({ running, pid }) =>
      running ? (this.#blockers.get(pid) ?? []) : [],
    );
    return this.all.filter(
      ({ running, pid }) => !running && pids.includes(pid),
    );
  }

  /** @returns {void} */
  close() {
    this.monitor.connection.stream.destroy();
    for (const session of this.all) session.hangUp();
  }

  /**
   * @param {Session | undefined} mustFinish
   * @returns {Promise<boolean>} True once each session is idle or is twice seen in the same wait.
   */
  async #settle(mustFinish) {
    let [previous, steady] = ["", false];
    // Counting polls, not reading the clock, keeps a stall of this machine from using up the time.
    for (let tick = 0; tick < this.timeoutMs / TICK_MS; tick++) {
      const running = this.all.map((each) => each.running);
      await Promise.race([Promise.all(running), sleep(TICK_MS)]);
      if (steady || this.all.every((each) => !each.running)) return true;
      if (mustFinish?.running || this.#asking) continue;
      this.#asking = this.#lastingWaits()
        .catch(() => "")
        .then((waits) => {
          [previous, steady] = [waits, waits !== "" && waits === previous];
          this.#asking = undefined;
        });
    }
    return false;
  }

  /** @returns {Promise<string>} Who waits for whom, if each waits in the end for an idle session. */
  async #lastingWaits() {
    const idle = this.all.filter((each) => !each.running && !each.gone);
    /** @type {Map<string, string[]>} */
    const blockers = new Map();
    for (const { pid } of this.all.filter((each) => each.running)) {
      const sql = `select pg_blocking_pids(${pid}) as pids`;
      const { rows } = await this.monitor.query(sql);
      blockers.set(pid, rows[0].pids.match(/\d+/g) ?? []);
    }
    /**
     * A cycle does not last: the server is about to break it.
     * @type {(pid: string, path: string[]) => boolean}
     */
    const lasts = (pid, path) => {
      const others = blockers.get(pid);
      if (!others) return idle.some((each) => each.pid === pid);
      if (path.includes(pid) || others.length === 0) return false;
      return others.every((other) => lasts(other, [...path, pid]));
    };
    if (![...blockers.keys()].every((pid) => lasts(pid, []))) return "";
    this.#blockers = blockers;
    return JSON.stringify([...blockers]);
  }
}
