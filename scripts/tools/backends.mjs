// A project on the emulator, and on a scratch PostgreSQL 17 that has the emulator's SQL for
// Supabase's schemas and extensions. Both listen on loopback only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort, scratchFolder } from "../benchmark/server.mjs";
import { releaseBinary, root } from "../workspace.mjs";
import { kit } from "./kit.mjs";
import { call, psql } from "./programs.mjs";

/**
 * @typedef {object} Backend
 * @property {string} url As `postgres`.
 * @property {string} adminUrl As the superuser.
 * @property {() => void} stop
 */

/** @type {(path: string) => string} */
const source = (path) => fs.readFileSync(join(root, "emulator", path), "utf8");

for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => process.exit(1));

/** Postgres does not run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

/**
 * @param {number | string} port
 * @param {() => void} stop
 * @returns {Backend}
 */
function backend(port, stop) {
  // Before its folder goes.
  process.prependListener("exit", stop);
  const place = `postgres@127.0.0.1:${port}/postgres`;
  return {
    url: `postgres://postgres:${place}`,
    adminUrl: `postgres://supabase_admin:${place}`,
    stop: () => (process.off("exit", stop), stop()),
  };
}

/**
 * @param {string} [project] A `supabase/` folder. Without one, the database is as Supabase makes it.
 * @returns {Promise<Backend>}
 */
export async function startEmulator(project) {
  project ??= scratchFolder({ "supabase/config.toml": "" });
  const flags = ["--memory", "--json", "--quiet", "--port", "0"];
  const child = spawn(
    process.env.EMULATOR_BIN ?? releaseBinary,
    ["serve", ...flags, "--project", project],
    { stdio: ["ignore", "pipe", "pipe"] },
  );
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    once(child, "close").then(() => [undefined]),
  ]);
  if (!line) throw new Error(errors);
  return backend(new URL(JSON.parse(line).db_url).port, () => child.kill());
}

/**
 * An extension's script, for Postgres. What the emulator does natively, pgcrypto does or nothing.
 * @param {string} name
 * @returns {string}
 */
function extensionScript(name) {
  const path = `engine/src/extensions/sql/${name}.sql`;
  if (!fs.existsSync(join(root, "emulator", path))) return "";
  // An extension may not replace a function that it does not own.
  const script = source(path).replace(
    / *create or replace function graphql_public[^]*?\$\$;/,
    "",
  );
  return script.replace(
    /(create function [^(;]+\(([^;$]*?)\)\s+returns [^;$]*?)language (c|internal)([^;$]*?) as '(\w+)'/g,
    (_, head, parameters, language, flags, symbol) => {
      const args = String(parameters)
        .split(",")
        .map((_, at) => `$${at + 1}`);
      const value = language === "c" ? "null" : `extensions.${symbol}(${args})`;
      return `${head}language plpgsql${flags} as 'begin return ${value}; end'`;
    },
  );
}

/**
 * Gives the kit's Postgres the extensions of Supabase that it lacks.
 * @returns {void}
 */
function addExtensions() {
  const folder = join(kit, "conda/share/extension");
  for (const line of source("engine/src/ddl/available_extensions.txt").match(
    /^\w.*/gm,
  ) ?? []) {
    const [name = "", , schema, ...requires] = line.split(" ");
    const [control, script] = [
      join(folder, `${name}.control`),
      join(folder, `${name}--emulated.sql`),
    ];
    if (fs.existsSync(control) && !fs.existsSync(script)) continue;
    const place =
      schema === "-" ? "relocatable = true" : `schema = '${schema}'`;
    fs.writeFileSync(
      control,
      `default_version = emulated\nrequires = '${requires}'\n${place}\n`,
    );
    fs.writeFileSync(script, extensionScript(name));
  }
}

/**
 * @param {string} data
 * @returns {Promise<Backend>}
 */
async function serve(data) {
  const port = await freePort();
  const control = (/** @type {string[]} */ ...args) =>
    void call("pg_ctl", ["-D", data, ...args], { ...NOBODY, cwd: data });
  const settings = `-p ${port} -h 127.0.0.1 -k '' -F -c timezone=UTC -c wal_level=logical -c shared_preload_libraries=pg_stat_statements`;
  control("start", "-l", join(data, "log"), "-o", settings);
  return backend(
    port,
    () => fs.existsSync(data) && control("stop", "-m", "fast"),
  );
}

/**
 * Makes the cluster that each scratch server starts as a copy of.
 * @returns {Promise<string>} The folder that it is in.
 */
async function makeTemplate() {
  const folder = scratchFolder();
  fs.chmodSync(folder, 0o777);
  const data = join(folder, "template");
  addExtensions();
  const locale = ["--locale-provider=icu", "--icu-locale=en-US", "-E", "UTF8"];
  call("initdb", ["-U", "supabase_admin", "-N", ...locale, data], {
    ...NOBODY,
    cwd: folder,
  });
  const server = await serve(data);
  const scripts =
    source("platform/src/schema.rs").match(/sql\/\w+\.sql/g) ?? [];
  // As a superuser, `postgres` needs no supautils, except to make pgsodium's schema.
  // The functions that are left out are Postgres's own.
  psql(
    server.adminUrl,
    `create role postgres superuser login createdb createrole replication bypassrls;
     alter database postgres owner to postgres;
     create schema pgsodium;
     ${scripts.map((path) => source(`platform/${path}`)).join("\n")}`.replace(
      /^create function pg_catalog\.[^]*?\$\$;$/gm,
      "",
    ),
  );
  server.stop();
  return folder;
}

/** @type {ReturnType<typeof makeTemplate> | undefined} */
let template;

/**
 * The files that a reset runs, for a project that leaves its seed where it is by default.
 * @param {string} project
 * @returns {string[]}
 */
function filesOf(project) {
  const migrations = fs
    .readdirSync(join(project, "migrations"))
    .filter((name) => /^\d+_.*\.sql$/.test(name));
  return [
    "roles.sql",
    ...migrations.sort().map((name) => join("migrations", name)),
    "seed.sql",
  ]
    .map((name) => join(project, name))
    .filter(fs.existsSync);
}

/**
 * @param {string} [project] As for the emulator.
 * @returns {Promise<Backend>}
 */
export async function startPostgres(project) {
  const folder = await (template ??= makeTemplate());
  const data = join(folder, crypto.randomUUID());
  call("cp", ["-a", join(folder, "template"), data]);
  const server = await serve(data);
  const stop = () => (server.stop(), fs.rmSync(data, { recursive: true }));
  try {
    const files = project ? filesOf(project) : [];
    // The emulator too keeps pg_net only for a project that uses it and does not create it.
    const text = files.map((path) => fs.readFileSync(path, "utf8")).join("\n");
    if (
      !/\bnet"?\."?http/.test(text) ||
      /^create extension[^;]*pg_net/im.test(text)
    )
      psql(server.url, "drop extension pg_net");
    psql(
      server.url,
      files
        .map((path) => `reset all; begin;\n\\i '${path}'\ncommit;\n`)
        .join(""),
    );
  } catch (error) {
    stop();
    throw error;
  }
  return { ...server, stop };
}
