// Which files of PostgreSQL's regression suite are replayed, and after which others.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The files that are left out, by reason. */
export const leftOut = {
  storage:
    "cluster combocid compression dbsize indirect_toast mvcc reloptions sanity_check tablespace tid tidrangescan tidscan vacuum vacuum_parallel",
  "access methods":
    "amutils brin brin_bloom brin_multi btree_index create_am create_index_spgist gin gist hash_func hash_index index_including_gist spgist",
  "statistics and the server's state": "stats stats_ext sysviews",
  "the planner's output and parallel workers":
    "explain join_hash select_parallel write_parallel",
  "replication and two-phase commit": "prepared_xacts subscription",
  "C functions and the server's files":
    "conversion create_function_c create_type largeobject misc_functions",
  "checks of Postgres's own catalog":
    "misc_sanity oidjoins opr_sanity type_sanity",
  "psql itself": "psql psql_crosstab",
  "another system's locales": "collate.linux.utf8 collate.windows.win1252",
  "changes to the whole cluster": "database",
};

/**
 * What a file needs besides `test_setup`, as `parallel_schedule` notes it.
 * @type {Record<string, string>}
 */
const needs = {
  aggregates: "create_aggregate",
  geometry: "point lseg line box path polygon circle",
  horology: "date time timetz timestamp timestamptz interval",
  join: "create_misc",
  multirangetypes: "rangetypes",
  select_views: "create_view",
  with: "create_misc",
};

/**
 * @param {string} name
 * @returns {string[]}
 */
export function needsOf(name) {
  return needs[name]?.split(" ") ?? [];
}

/**
 * @param {string} suite The checkout's `src/test/regress`.
 * @returns {string[]}
 */
export function scheduled(suite) {
  const skipped = Object.values(leftOut).join(" ").split(" ");
  return readFileSync(join(suite, "parallel_schedule"), "utf8")
    .split("\n")
    .filter((line) => line.startsWith("test:"))
    .flatMap((line) => line.trim().split(/\s+/).slice(1))
    .filter((name) => name !== "test_setup" && !skipped.includes(name));
}
