// Records what PostgreSQL 17's catalog holds before anything is created, for the engine to show.
//   node scripts/catalog/record.mjs postgres://postgres@127.0.0.1/postgres
// It needs a superuser, and a server with the contrib modules and pgvector. It leaves nothing there.
import { writeFileSync } from "node:fs";
import pg from "pg";

const FOLDER = new URL(
  "../../emulator/engine/src/catalog/recorded/",
  import.meta.url,
);
/** Postgres fixes the identifiers below this. The rest differ between builds. */
const FIXED = "oid < 10000";

/** The text search configurations that the engine has. Each has one dictionary, of the same number. */
const LANGUAGES = `array(select oid from pg_ts_config where cfgname ~
  '^(simple|ara|da|du|en|fi|fr|ge|gr|hu|it|no|po|ru|sp|sw|ta|tu)')`;
/** @type {(dictionary: string) => string} */
const numberOf = (dictionary) =>
  `replace(${dictionary}::regdictionary::text, '_stem', '')::regconfig::oid`;

/** Which rows of each table to record. */
const TABLES = {
  pg_aggregate: "true",
  pg_am: "true",
  pg_amop: "true",
  pg_amproc: "true",
  pg_cast: "true",
  pg_collation: `${FIXED} or collname in ('en-US-x-icu', 'en-x-icu', 'und-x-icu')`,
  pg_conversion: "true",
  pg_opclass: "true",
  pg_operator: "true",
  pg_opfamily: "true",
  // The platform's own SQL defines the three that are left out.
  pg_proc: `pronamespace = 11 and oid < 12000 and proname not in
    ('suppress_redundant_updates_trigger', 'tsvector_update_trigger', 'ts_stat')`,
  pg_range: "true",
  pg_ts_config: `oid = any (${LANGUAGES})`,
  pg_ts_config_map: `mapcfg = any (${LANGUAGES}) order by 1, 2, 3`,
  pg_ts_dict: `${numberOf("oid")} = any (${LANGUAGES})`,
  pg_ts_parser: "true",
  pg_ts_template: "true",
  pg_type: `${FIXED} and typrelid = 0 and typelem not in (select oid from pg_type where typrelid <> 0)`,
};

/** What is recorded in place of a column: never Postgres's own code or trees. */
const REPLACED = {
  proargdefaults: "pg_get_expr(proargdefaults, 0)",
  prosqlbody: "null",
  prosrc: "case when prolang = 14 then '' else prosrc end",
  proacl: "replace(proacl::text, current_user, 'supabase_admin')",
  collversion: "null",
  mapdict: numberOf("mapdict"),
  "pg_ts_dict.oid": numberOf("oid"),
};

const INDEXING_EXTENSIONS = [
  ...["bloom", "btree_gin", "btree_gist", "citext", "cube", "hstore"],
  ...["intarray", "ltree", "pg_trgm", "vector"],
];

const client = new pg.Client({
  connectionString: process.argv[2],
  types: { getTypeParser: () => String },
});

/**
 * Writes a query's column names and then its rows, with tabs between the values. NULL is `\N`, and
 * is left out at the end of a row.
 * @param {string} file
 * @param {string} text
 * @returns {Promise<void>}
 */
async function record(file, text) {
  const { fields, rows } = await client.query({ text, rowMode: "array" });
  const lines = rows.map((row) =>
    row
      .map((value) => value ?? "\\N")
      .join("\t")
      .replace(/(\t\\N)+$/, ""),
  );
  const header = fields.map(({ name }) => name).join("\t");
  writeFileSync(new URL(file, FOLDER), [header, ...lines, ""].join("\n"));
}

/**
 * A table's select list, with each function as its number.
 * @param {string} table
 * @returns {Promise<string>}
 */
async function columnsOf(table) {
  const { fields } = await client.query(`table ${table} limit 0`);
  const REGPROC = 24;
  const replaced = new Map(Object.entries(REPLACED));
  return fields
    .map(({ name, dataTypeID }) =>
      dataTypeID === REGPROC
        ? `${name}::oid`
        : `${replaced.get(`${table}.${name}`) ?? replaced.get(name) ?? name} as ${name}`,
    )
    .join(", ");
}

await client.connect();
await record(
  "relations.tsv",
  `select c.oid, nspname as schema, relname as name, relkind as kind,
     has_any_column_privilege('public', c.oid, 'select') as is_public,
     string_agg(
       attname || ' ' || coalesce(base.typname, t.typname) || case when attnotnull then '!' else '' end,
       ',' order by attnum) as columns
   from pg_class c
   join pg_namespace n on n.oid = relnamespace
   join pg_attribute on attrelid = c.oid and attnum > 0
   join pg_type t on t.oid = atttypid
   left join pg_type base on base.oid = t.typbasetype
   where nspname in ('pg_catalog', 'information_schema') and relkind in ('r', 'v')
     and relname !~ '^_'
   group by 1, 2, 3, 4 order by 1`,
);
for (const [table, condition] of Object.entries(TABLES)) {
  const order = condition.includes("order by") ? "" : "order by 1";
  await record(
    `${table}.tsv`,
    `select ${await columnsOf(table)} from ${table} where ${condition} ${order}`,
  );
}
await record(
  "settings.tsv",
  `select name, unit, context, vartype, min_val, max_val, enumvals,
     case when vartype <> 'string' then
       case source when 'default' then current_setting(name) else concat(boot_val, unit) end
     end as default
   from pg_settings order by 1`,
);

await client.query("begin");
for (const extension of INDEXING_EXTENSIONS)
  await client.query(`create extension ${extension} schema pg_catalog`);
await record(
  "operator_classes.tsv",
  `select case when extname is null then c.oid end as oid, extname as extension, amname as method,
     opcname as name, typname as type, opcdefault as is_default
   from pg_opclass c
   join pg_am a on a.oid = opcmethod
   join pg_type t on t.oid = opcintype
   left join pg_depend d on (classid, objid, deptype) = (c.tableoid, c.oid, 'e')
   left join pg_extension e on e.oid = refobjid
   order by extname nulls first, amname, opcname`,
);
await client.query("rollback");
await client.end();
