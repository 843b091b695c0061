// Replays on an emulator of its own, with a sandbox for each file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { scratchFolder } from "../benchmark/server.mjs";
import { controlsTransaction, Session } from "./session.mjs";

/**
 * @typedef {import("./script.mjs").Step} Step
 * @typedef {import("./session.mjs").Outcome} Outcome
 * @typedef {Outcome & { aborts: boolean }} Answer `aborts` if it leaves a failed transaction block.
 */

/** Takes away what Supabase adds to a new database, as far as the emulator lets it. */
const BARE = `
  select format('drop publication %I', pubname) from pg_publication union all
  select format('drop extension %I cascade', extname) from pg_extension where extname <> 'plpgsql' union all
  select format('drop schema %I cascade', nspname) from pg_namespace where nspname !~ '^(pg_|information_schema)' union all
  values ('create schema public authorization pg_database_owner'),
    ('grant usage on schema public to public'),
    ('alter role supabase_admin reset all')`;

/**
 * @param {string} url
 * @returns {Session}
 */
const superuser = (url) =>
  new Session(url.replace("//postgres:", "//supabase_admin:"));

/**
 * A step that Postgres accepts gets a savepoint, so that refusing it does not lose the rest of its block.
 * @param {Session} session
 * @param {Step[]} steps
 * @param {Outcome[]} expected
 * @returns {Promise<Answer[]>}
 */
async function replay(session, steps, expected) {
  const answers = [];
  for (const [index, step] of steps.entries()) {
    const guarded =
      session.status === "T" &&
      !expected[index]?.code &&
      !controlsTransaction(step.sql);
    if (guarded) await session.send("savepoint replay");
    const outcome = await session.replay(step);
    if (guarded)
      await session.send(
        `${outcome.code ? "rollback to replay;" : ""} release replay`,
      );
    answers.push({ ...outcome, aborts: session.status === "E" });
  }
  await session.close();
  return answers;
}

export class Emulator {
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;
  #server = { api_url: "", db_url: "", service_role_key: "" };

  /** @param {string} binary */
  constructor(binary) {
    this.binary = binary;
  }

  /**
   * Starts it anew, and runs the set-up that each sandbox then copies.
   * @param {Step[]} steps
   * @param {Outcome[]} expected
   * @returns {Promise<Answer[]>}
   */
  async start(steps, expected) {
    this.stop();
    const flags = "serve --memory --port 0 --json --quiet --exit-with-stdin";
    const child = spawn(this.binary, flags.split(" "), {
      cwd: scratchFolder({ "supabase/config.toml": "" }),
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.#child = child;
    const [line] = await once(createInterface(child.stdout), "line");
    this.#server = JSON.parse(line);
    const session = superuser(this.#server.db_url);
    for (const sql of await session.column(BARE)) await session.send(sql);
    await session.close();
    const answers = await replay(session, steps, expected);
    await this.#control("PUT", "snapshots/set-up");
    return answers;
  }

  /**
   * @param {string} method
   * @param {string} route
   * @param {object} [body]
   * @returns {Promise<Response>}
   */
  async #control(method, route, body) {
    const { api_url, service_role_key: apikey } = this.#server;
    const headers = { apikey, "Content-Type": "application/json" };
    const answer = await fetch(`${api_url}/_emulator/v1/${route}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    if (!answer.ok) throw new Error(`${route}: ${await answer.text()}`);
    return answer;
  }

  /** @returns {void} */
  stop() {
    this.#child?.kill("SIGKILL");
  }

  /**
   * @param {Step[]} steps
   * @param {Outcome[]} expected
   * @returns {Promise<Answer[]>}
   */
  async answers(steps, expected) {
    const made = await this.#control("POST", "sandboxes", { from: "set-up" });
    const { id, db_url } = /** @type {{ id: string, db_url: string }} */ (
      await made.json()
    );
    const answers = await replay(superuser(db_url), steps, expected);
    await this.#control("DELETE", `sandboxes/${id}`);
    return answers;
  }
}
