// One connection that replays steps, and keeps every answer as text.
import pg from "pg";
import { interpolate } from "./script.mjs";

/**
 * @typedef {object} Result
 * @property {string} tag
 * @property {string[]} names
 * @property {number[]} types OIDs, with 0 for any type that a script made.
 * @property {(string | null)[][]} rows
 *
 * @typedef {object} Outcome
 * @property {Result[]} results
 * @property {string} [code] The SQLSTATE, if it failed.
 * @property {string} [message]
 */

const FIRST_USER_OID = 16384;

/** The milliseconds after which a silent server counts as hung. */
const PATIENCE = 180_000;

/** What `pg_regress` sets, and a limit on each statement. */
const SETTINGS = [
  "datestyle=Postgres,MDY",
  "intervalstyle=postgres_verbose",
  "timezone=America/Los_Angeles",
  "lc_monetary=C",
  "lc_numeric=C",
  "lc_time=C",
  "statement_timeout=60s",
];

/** @returns {Result} */
const noResult = () => ({ tag: "", names: [], types: [], rows: [] });

export class Session {
  /** `I` outside a transaction block, `T` in one, `E` in a failed one. */
  status = "I";
  /** @type {Map<string, string>} */
  #variables = new Map();
  /** @type {pg.Client | undefined} */
  #client;

  /**
   * @param {string} url
   * @param {string[]} [settings]
   */
  constructor(url, settings = []) {
    this.url = url;
    this.options = [...SETTINGS, ...settings].map((s) => `-c ${s}`).join(" ");
  }

  /** @returns {Promise<void>} */
  async close() {
    await this.#client?.end();
    this.#client = undefined;
    this.status = "I";
  }

  /**
   * @param {import("./script.mjs").Step} step
   * @returns {Promise<Outcome>}
   */
  async replay({ sql, input, into }) {
    if (!sql) return this.close().then(() => ({ results: [] }));
    const outcome = await this.send(interpolate(sql, this.#variables), input);
    const last = outcome.results.at(-1);
    if (into !== undefined)
      for (const [index, name] of last?.names.entries() ?? [])
        this.#variables.set(into + name, last?.rows[0]?.[index] ?? "");
    return outcome;
  }

  /**
   * The first column of a statement that must succeed.
   * @param {string} sql
   * @returns {Promise<string[]>}
   */
  async column(sql) {
    const { results, code, message } = await this.send(sql);
    if (code) throw new Error(`${sql}: ${message}`);
    return results.at(-1)?.rows.map(([value]) => value ?? "") ?? [];
  }

  /**
   * @param {string} sql
   * @param {string[]} input
   * @returns {Promise<Outcome>}
   */
  async send(sql, input = []) {
    if (!this.#client) {
      const { url: connectionString, options } = this;
      this.#client = new pg.Client({ connectionString, options });
      // The running statement reports a lost connection.
      await this.#client.on("error", () => {}).connect();
    }
    const client = this.#client;
    const { connection } = client;
    /** @type {Outcome} */
    const outcome = { results: [] };
    const inputs = [...input];
    let result = noResult();
    return new Promise((done, fail) => {
      const lost = () => fail(new Error(`No answer to: ${sql.slice(0, 200)}`));
      const timer = setTimeout(lost, PATIENCE).unref();
      connection.once("end", lost).once("readyForQuery", ({ status }) => {
        clearTimeout(timer);
        connection.off("end", lost);
        this.status = status;
        done(outcome);
      });
      const handlers = {
        submit: () => connection.query(sql),
        handleRowDescription(
          /** @type {{ fields: pg.FieldDef[] }} */ { fields },
        ) {
          result.names = fields.map(({ name }) => name);
          result.types = fields.map(({ dataTypeID: oid }) =>
            oid < FIRST_USER_OID ? oid : 0,
          );
        },
        handleDataRow: (/** @type {{ fields: string[] }} */ { fields }) =>
          result.rows.push(fields),
        handleCopyData: (/** @type {{ chunk: Buffer }} */ { chunk }) =>
          result.rows.push([chunk.toString()]),
        handleCopyInResponse(
          /** @type {{ sendCopyFromChunk(chunk: Buffer): void, endCopyFrom(): void }} */ copy,
        ) {
          copy.sendCopyFromChunk(Buffer.from(inputs.shift() ?? ""));
          copy.endCopyFrom();
        },
        handleCommandComplete(/** @type {{ text: string }} */ { text }) {
          outcome.results.push({ ...result, tag: text });
          result = noResult();
        },
        handleError({ code, message } = new pg.DatabaseError("", 0, "error")) {
          Object.assign(outcome, { code, message });
        },
        handleEmptyQuery() {},
        handleReadyForQuery() {},
      };
      client.query(handlers);
    });
  }
}

/**
 * Whether a savepoint around a statement would change what it does.
 * @param {string} sql
 * @returns {boolean}
 */
export function controlsTransaction(sql) {
  return /^$|^copy\b.*\bfreeze\b|(^|;)\s*(begin|start|commit|end|abort|rollback|savepoint|release|prepare\s+transaction|(re)?set\s+(local\s+|session\s+)?transaction\w*)\b/i.test(
    sql.replace(/(\$\w*\$)[^]*?\1|'[^']*'|\bbegin\s+atomic[^]*/gi, ""),
  );
}

/** Fails the transaction block that a session is in. */
export const FAIL = "select 'refused'::int";
