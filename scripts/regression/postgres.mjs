// Replays on a scratch PostgreSQL cluster, whose answers are kept on disk.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { controlsTransaction, FAIL, Session } from "./session.mjs";

/**
 * @typedef {import("./script.mjs").Step} Step
 * @typedef {import("./session.mjs").Outcome} Outcome
 *
 * What to do with a step that the emulator refused, so that both stay in one state.
 * @typedef {object} Refusal
 * @property {boolean} tried Run it and roll it back, to learn if Postgres would still accept it.
 * @property {boolean} aborts It left the emulator in a failed transaction block.
 *
 * @typedef {{ steps: Step[], refusals: Record<number, Refusal> }} Script
 */

const TEMPLATE = "regression_template";

/** The second run has other plans, besides another database, clock and OIDs. */
const OTHER_PLANS = ["enable_hashagg=off", "enable_hashjoin=off"];

/**
 * @param {unknown} value
 * @returns {string}
 */
const digest = (value) =>
  createHash("sha1").update(JSON.stringify(value)).digest("hex");

/**
 * @param {Session} session
 * @param {Step} step
 * @param {Refusal} refusal
 * @returns {Promise<Outcome>}
 */
async function withoutEffect(session, step, { tried, aborts }) {
  /** @type {Outcome} */
  let outcome = { results: [] };
  if (tried && session.status !== "E" && !controlsTransaction(step.sql)) {
    const inBlock = session.status === "T";
    await session.send(inBlock ? "savepoint replay" : "begin");
    const attempt = await session.replay(step);
    await session.send(
      inBlock ? "rollback to replay; release replay" : "rollback",
    );
    // These two only say that the statement cannot run in a block.
    if (attempt.code !== "25001" && attempt.code !== "2D000") outcome = attempt;
  }
  if (aborts) await session.send(FAIL);
  return outcome;
}

export class Postgres {
  /** The digest of the set-up that the template holds. */
  #template = "";

  /**
   * @param {string} url
   * @param {string} cache
   */
  constructor(url, cache) {
    this.url = url;
    this.cache = cache;
    this.admin = new Session(url);
    mkdirSync(cache, { recursive: true });
  }

  /**
   * The outcomes of a script in a new database, after a set-up.
   * @param {Script} setUp
   * @param {Script} script
   * @param {boolean} [again] The second run, which shows what varies on Postgres itself.
   * @returns {Promise<Outcome[]>}
   */
  async outcomes(setUp, script, again = false) {
    const version = await this.admin.column("select version()");
    const template = digest(setUp);
    const key = digest([version, this.admin.options, template, script, again]);
    const path = join(this.cache, `${key}.json`);
    if (existsSync(path)) return JSON.parse(readFileSync(path, "utf8"));

    if (this.#template !== template)
      await this.#replay(TEMPLATE, "template0", setUp, []);
    this.#template = template;
    const name = again ? "regression_again" : "regression_first";
    const roles = "select rolname from pg_roles";
    const before = await this.admin.column(roles);
    const outcomes = await this.#replay(
      name,
      TEMPLATE,
      script,
      again ? OTHER_PLANS : [],
    );
    await this.admin.column(`drop database ${name} with (force)`);
    for (const role of await this.admin.column(roles)) {
      const quoted = pg.escapeIdentifier(role);
      if (!before.includes(role))
        await this.admin.send(`drop owned by ${quoted} cascade`);
    }
    // A role that granted a membership can go only after the member.
    for (let pass = 0; pass < 3; pass++)
      for (const role of await this.admin.column(roles))
        if (!before.includes(role))
          await this.admin.send(`drop role ${pg.escapeIdentifier(role)}`);
    writeFileSync(`${path}.${process.pid}`, JSON.stringify(outcomes));
    renameSync(`${path}.${process.pid}`, path);
    return outcomes;
  }

  /**
   * @param {string} name
   * @param {string} template
   * @param {Script} script
   * @param {string[]} settings
   * @returns {Promise<Outcome[]>}
   */
  async #replay(name, template, { steps, refusals }, settings) {
    await this.admin.column(`drop database if exists ${name} with (force)`);
    await this.admin.column(
      `create database ${name} template ${template} strategy file_copy`,
    );
    const session = new Session(new URL(name, this.url).href, settings);
    const outcomes = [];
    for (const [index, step] of steps.entries()) {
      const refusal = refusals[index];
      outcomes.push(
        await (refusal
          ? withoutEffect(session, step, refusal)
          : session.replay(step)),
      );
    }
    await session.close();
    return outcomes;
  }
}
