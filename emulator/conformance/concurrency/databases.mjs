// Sources of fresh databases, on real Postgres and on the emulator.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { connect } from "./sessions.mjs";

/** @typedef {() => Promise<{ url: string, drop?: () => Promise<unknown> }>} FreshDatabase */

/**
 * @param {string} url
 * @param {string} sql
 * @returns {Promise<void>}
 */
async function run(url, sql) {
  const client = await connect(url);
  await client.query(sql).finally(() => client.end());
}

/**
 * Scratch databases of real Postgres, each with the stand-in for the platform.
 * @param {string} adminUrl
 * @returns {FreshDatabase}
 */
export function scratchDatabases(adminUrl) {
  const platform = new URL("../sql/platform.sql", import.meta.url);
  return async () => {
    const name = `oracle_${randomBytes(6).toString("hex")}`;
    const url = Object.assign(new URL(adminUrl), { pathname: name }).href;
    await run(adminUrl, `create database ${name}`);
    await run(url, readFileSync(platform, "utf8"));
    const drop = () => run(adminUrl, `drop database ${name} with (force)`);
    return { url, drop };
  };
}

/**
 * Sandboxes of a running emulator.
 * @param {string} apiUrl
 * @param {string} apikey
 * @returns {FreshDatabase}
 */
export function sandboxes(apiUrl, apikey) {
  /** @type {(method: string, path: string) => Promise<Response>} */
  const call = (method, path) =>
    fetch(`${apiUrl}/_emulator/v1${path}`, {
      method,
      headers: { apikey },
      signal: AbortSignal.timeout(30_000),
    });
  return async () => {
    const response = await call("POST", "/sandboxes");
    const text = await response.text();
    if (!response.ok) throw new Error(`no sandbox: ${response.status} ${text}`);
    const { id, db_url } = JSON.parse(text);
    return { url: db_url, drop: () => call("DELETE", `/sandboxes/${id}`) };
  };
}
