// postgres-meta, the API behind Supabase Studio. Its routes are called within this process.
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { kit } from "./kit.mjs";

/** @typedef {Record<string, unknown>} Row */

/** These differ between any two servers, or hold a parse tree. */
const UNSTEADY =
  /^(id|.*_ids?|bytes|size|.*_estimate|active_connections|password|class|collation|index_predicate)$/;

/**
 * @param {unknown} value
 * @returns {string} With its arrays sorted, since few of the queries order their rows.
 */
function steady(value) {
  if (Array.isArray(value)) return value.map(steady).sort().join("\n");
  if (typeof value !== "object" || !value) return String(value);
  const entries = Object.entries(value).filter(([key]) => !UNSTEADY.test(key));
  return entries.map(([key, it]) => `${key}: ${steady(it)}`).join(", ");
}

/** @type {import("./checks.mjs").Check} */
export const POSTGRES_META = {
  tool: "postgres-meta",
  steps: ({ url }) => {
    /** @type {(method: string, path: string, payload?: unknown) => Promise<Row>} */
    const send = async (method, path, payload) => {
      const module = join(
        kit,
        "node_modules/@supabase/postgres-meta/dist/server/app.js",
      );
      // Else its default would be a port that is not ours.
      process.env.PG_META_DB_URL = url;
      const app = (await import(pathToFileURL(module).href)).build();
      const headers = { "x-connection-encrypted": encrypted };
      const answer = await app.inject({ method, url: path, headers, payload });
      if (answer.statusCode !== 200) throw new Error(answer.body);
      return path.startsWith("/generators") ? answer.body : answer.json();
    };
    const encrypted = createRequire(join(kit, "/"))("crypto-js")
      .AES.encrypt(url, "SAMPLE_KEY")
      .toString();

    /** @type {import("./checks.mjs").Steps} */
    const steps = {};
    const lists = `column-privileges columns foreign-tables functions indexes materialized-views policies
      table-privileges tables triggers types views generators/typescript generators/go generators/swift generators/python`;
    for (const list of lists.split(/\s+/))
      steps[`GET /${list}`] = async () =>
        steady(await send("GET", `/${list}?included_schemas=zoo`));
    for (const list of [
      "config",
      "config/version",
      "extensions",
      "roles",
      "schemas",
      "publications",
    ])
      steps[`GET /${list}`] = () => send("GET", `/${list}`).then(() => "");
    for (const list of ["indexes", "materialized-views", "views"]) {
      steps[`GET /${list}/:id`] = async () => {
        const all = Object.values(
          await send("GET", `/${list}?included_schemas=zoo`),
        );
        const [first] = /** @type {Row[]} */ (all).sort((a, b) =>
          steady(a).localeCompare(steady(b)),
        );
        return steady(await send("GET", `/${list}/${first?.id}`));
      };
    }

    /** @type {Record<string, unknown>} */
    const ids = {};
    const renamed = { name: "renamed" };
    /** @type {[string, () => Row, Row][]} */
    const lives = [
      ["schemas", () => ({}), renamed],
      [
        "roles",
        () => ({ can_login: true, config: { work_mem: "1MB" } }),
        { ...renamed, connection_limit: 3 },
      ],
      [
        "tables",
        () => ({ comment: "New" }),
        { rls_enabled: true, replica_identity: "FULL" },
      ],
      [
        "columns",
        () => ({
          table_id: ids.tables,
          type: "int4",
          is_unique: true,
          check: "made > 0",
          default_value: 1,
        }),
        {
          ...renamed,
          type: "int8",
          is_unique: false,
          is_nullable: false,
          check: "made > 1",
        },
      ],
      [
        "functions",
        () => ({
          args: ["a int4"],
          definition: "select a",
          return_type: "int4",
        }),
        { ...renamed, definition: "select 2" },
      ],
      [
        "policies",
        () => ({ table: "made", definition: "true", roles: ["anon"] }),
        { ...renamed, definition: "false" },
      ],
      [
        "triggers",
        () => ({
          table: "made",
          function_schema: "zoo",
          function_name: "pass",
          activation: "BEFORE",
          events: ["INSERT"],
          orientation: "ROW",
        }),
        { ...renamed, enabled_mode: "DISABLED" },
      ],
      [
        "publications",
        () => ({ publish_insert: true, tables: ["made"] }),
        { ...renamed, tables: ["guests"] },
      ],
    ];
    for (const [kind, made, change] of lives) {
      steps[`POST /${kind}`] = async () => {
        const row = await send("POST", `/${kind}`, { name: "made", ...made() });
        ids[kind] = row.id;
        return steady(row);
      };
      steps[`PATCH /${kind}/:id`] = () =>
        send("PATCH", `/${kind}/${ids[kind]}`, change).then(steady);
      steps[`GET /${kind}/:id`] = () =>
        send("GET", `/${kind}/${ids[kind]}`).then(steady);
    }
    const grant = { grantee: "keeper", privilege_type: "UPDATE" };
    for (const method of ["POST", "DELETE"]) {
      steps[`${method} /table-privileges`] = () =>
        send(method, "/table-privileges", [
          { ...grant, relation_id: ids.tables },
        ]).then(steady);
      steps[`${method} /column-privileges`] = () =>
        send(method, "/column-privileges", [
          { ...grant, column_id: ids.columns },
        ]).then(steady);
    }
    for (const [kind] of lives.reverse())
      steps[`DELETE /${kind}/:id`] = () =>
        send("DELETE", `/${kind}/${ids[kind]}`).then(steady);
    const extension = async (/** @type {Parameters<typeof send>} */ ...call) =>
      String((await send(...call)).schema);
    return {
      ...steps,
      "POST /extensions": () =>
        extension("POST", "/extensions", {
          name: "unaccent",
          schema: "extensions",
        }),
      "PATCH /extensions/:name": () =>
        extension("PATCH", "/extensions/unaccent", {
          update: true,
          schema: "zoo",
        }),
      "GET /extensions/:name": () => extension("GET", "/extensions/unaccent"),
      "DELETE /extensions/:name": () =>
        extension("DELETE", "/extensions/unaccent"),
      "POST /query": () =>
        send("POST", "/query", { query: "table zoo.meals" }).then(steady),
    };
  },
};
