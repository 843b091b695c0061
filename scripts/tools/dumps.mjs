// pg_dump of a project's own schemas, on the emulator and on Postgres.
import { startEmulator, startPostgres } from "./backends.mjs";
import { call, column, psql } from "./programs.mjs";

const SCHEMAS = `select nspname from pg_namespace n where nspname !~ '^pg_' and not exists (
  select from pg_extension e left join pg_depend d on refobjid = e.oid and deptype = 'e'
  where objid = n.oid or (extnamespace = n.oid and not extrelocatable)) order by 1`;
const EXTENSIONS = "select extname from pg_extension where";
const ROLES = "select quote_ident(rolname) from pg_roles";

/**
 * Without the random key that guards a restore, and the server's version.
 * @param {string} url
 * @param {string[]} flags
 * @returns {string}
 */
function dump(url, flags) {
  const { stdout } = call("pg_dump", [...flags, url]);
  return stdout.replace(/^(\\(un)?restrict |-- Dumped from ).*\n/gm, "");
}

/**
 * Postgres stores a row wherever it fits.
 * @param {string} text
 * @returns {string}
 */
function withRowsSorted(text) {
  const rows = /^COPY .* FROM stdin;$[^]*?^\\\.$/gm;
  return text.replace(rows, (lines) => lines.split("\n").sort().join("\n"));
}

/**
 * Gives pairs of texts that must be equal, the emulator's first: the dumps of the schemas, and then
 * whole dumps of two new databases into which the emulator's dump with data was restored.
 * @param {string} project
 * @returns {Promise<Record<string, string[]>>}
 */
export async function compareDumps(project) {
  /** @type {import("./backends.mjs").Backend[]} */
  const started = [];
  try {
    for (const start of [startEmulator, startPostgres])
      started.push(await start(project), await start());
    const [ours = "", ourBlank = "", theirs = "", theirBlank = ""] =
      started.map((it) => it.adminUrl);
    const added = (/** @type {string} */ sql) => {
      const before = column(ourBlank, sql);
      return column(ours, sql).filter((name) => !before.includes(name));
    };
    const own = ["public", ...added(SCHEMAS)].map(
      (name) => `--schema="${name}"`,
    );
    const restore = [
      "drop schema public cascade;",
      ...added(`${EXTENSIONS} not extrelocatable`).map(
        (name) => `create extension if not exists "${name}" cascade;`,
      ),
      ...added(ROLES).map(
        (role) =>
          `do $$ begin create role ${role}; exception when duplicate_object then end $$;`,
      ),
      `copy auth.users from stdin;\n${psql(ours, "copy auth.users to stdout")}\\.`,

      dump(ours, [
        ...own,
        ...added(`${EXTENSIONS} extrelocatable`).map(
          (name) => `--extension="${name}"`,
        ),
      ]),
    ].join("\n");
    return {
      "dumps the schemas": [ours, theirs].map((url) =>
        dump(url, ["--schema-only", ...own]),
      ),
      "restores with data": [ourBlank, theirBlank].map(
        (url) => (psql(url, restore), withRowsSorted(dump(url, own))),
      ),
    };
  } finally {
    started.forEach((it) => it.stop());
  }
}
