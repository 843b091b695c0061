// The two servers that speak Supabase's API, on one project and one data set.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { freePort, post, scratchFolder, Server } from "./server.mjs";

/** @typedef {import("./compare.mjs").Contender} Contender */

export const ROWS = 10_000;
export const OWNERS = 100;
export const LOGIN = { email: "owner@example.com", password: "benchmark-1" };
export const SCHEMA = readFileSync(
  new URL("schema.sql", import.meta.url),
  "utf8",
);

/** The Supabase CLI's public keys, which the emulator has by default. */
export const ANON = {
  apikey: "sb_publishable_ACJWlzQHlZjBrEguHvfOxg_3BJgxAaH",
};
export const ADMIN = { apikey: "sb_secret_N7UND0UgjKTVK-Uodkm0Hg_xSvEMPvz" };

/** Lite takes at most 100 values in a statement. */
const BATCH = 25;
const HEALTH = { path: "/auth/v1/health", headers: ANON };
const MIGRATION = "supabase/migrations/20250101000000_notes.sql";

/**
 * Starts the emulator on disk: with a schema, or with none on the demo.
 * @param {string} binary
 * @param {string} [schema]
 * @param {number} [dbPort]
 * @returns {Promise<Server>}
 */
export async function startEmulator(binary, schema, dbPort = 0) {
  const folder = scratchFolder(schema ? { [MIGRATION]: schema } : {});
  const port = await freePort();
  const ports = [
    "--port",
    String(port),
    "--db-port",
    String(dbPort),
    "--mail-port",
    "0",
  ];
  const server = new Server(port, [binary, "serve", ...ports], folder);
  await server.start(HEALTH);
  return server;
}

/**
 * Runs SQL through the control API.
 * @param {Server} server
 * @param {string} query
 * @returns {Promise<string>}
 */
export function sql(server, query) {
  return server.send(post("/_emulator/v1/sql", ADMIN, { query }));
}

/**
 * Signs the owner up.
 * @param {Server} server
 * @returns {Promise<{id: string, token: string, headers: Record<string, string>}>}
 */
export async function signUp(server) {
  const session = JSON.parse(
    await server.send(post("/auth/v1/signup", ANON, LOGIN)),
  );
  const token = session.access_token;
  const headers = { ...ANON, Authorization: `Bearer ${token}` };
  return { id: session.user.id, token, headers };
}

/**
 * @param {Server} server
 * @returns {ReturnType<Contender["prepare"]>}
 */
async function seed(server) {
  const { id: owner, headers } = await signUp(server);
  const owners = [
    owner,
    ...Array.from({ length: OWNERS - 1 }, () => randomUUID()),
  ];
  for (let first = 0; first < ROWS; first += BATCH) {
    const batch = owners.slice(first % OWNERS, (first % OWNERS) + BATCH);
    const ids = batch.map((owner, place) => ({ owner, id: first + place + 1 }));
    const notes = ids.map(({ owner, id }) => ({
      owner,
      title: `note ${id}`,
      amount: id,
    }));
    const comments = ids.map(({ owner, id }) => ({
      owner,
      note_id: id,
      body: `comment ${id}`,
    }));
    await server.send(post("/rest/v1/notes", ADMIN, notes));
    await server.send(post("/rest/v1/comments", ADMIN, comments));
  }
  const page = `owner=eq.${owner}&limit=50`;
  const returning = { ...headers, Prefer: "return=representation" };
  const note = { owner, title: "new note", amount: 1 };
  const loads = {
    health: { ...HEALTH, holds: '"version"', times: 1 },
    read: {
      path: "/rest/v1/notes?id=eq.5001",
      headers,
      holds: '"note 5001"',
      times: 1,
    },
    embed: {
      path: `/rest/v1/notes?select=*,comments(*)&${page}`,
      headers,
      holds: '"comment ',
      times: 50,
    },
    insert: {
      ...post("/rest/v1/notes", returning, note),
      holds: '"new note"',
      times: 1,
    },
  };
  return { server, loads };
}

/**
 * @param {string} binary
 * @returns {Contender}
 */
export function emulator(binary) {
  return {
    name: "Emulator",
    prepare: async () => seed(await startEmulator(binary, SCHEMA)),
  };
}

/**
 * @param {string} node
 * @param {string} cli
 * @returns {Contender}
 */
export function lite(node, cli) {
  /** @type {Contender["prepare"]} */
  const prepare = async () => {
    const port = await freePort();
    const config = [
      `[api]\nport = ${port}`,
      '[db]\ndriver = "sqlite-postgres"\nurl = "file:./supabase/data.db"',
      `[auth]\nenabled = true\njwt_secret = "${randomUUID()}"\nenable_signup = true`,
      `publishable_key = "${ANON.apikey}"\nsecret_key = "${ADMIN.apikey}"`,
      "[auth.email]\nenable_confirmations = false\n",
    ];
    const folder = scratchFolder({
      [MIGRATION]: SCHEMA,
      "supabase/config.toml": config.join("\n"),
    });
    const command = [cli, "--no-telemetry"];
    execFileSync(node, [...command, "db", "reset"], {
      cwd: folder,
      stdio: "pipe",
    });
    const server = new Server(
      port,
      [node, ...command, "start", "--no-admin"],
      folder,
    );
    await server.start(HEALTH);
    return seed(server);
  };
  return { name: "Lite", prepare };
}
