// The Supabase CLI, pointed at a database's URL.
import assert from "node:assert/strict";
import { startPostgres } from "./backends.mjs";
import { here } from "./checks.mjs";
import { psql } from "./programs.mjs";

const INSPECTIONS = `db-stats replication-slots locks blocking outliers calls index-stats collation-drift
  long-running-queries bloat role-stats vacuum-stats table-stats traffic-profile toast-sizes xid-age`;

const TABLES =
  "select relname from pg_class where relnamespace = 'public'::regnamespace order by 1";

/** @type {import("./checks.mjs").Check[]} */
export const SUPABASE_CLI = [
  {
    tool: "Supabase CLI",
    app: "supabase-cli",
    isEmpty: true,
    steps: ({ run, url }) => {
      const change = (/** @type {string} */ command) => (
        run(`supabase ${command} --yes --db-url ${url}`),
        psql(url, TABLES)
      );
      return {
        "db push": () => change("db push"),
        "migration list": () => run(`supabase migration list --db-url ${url}`),
        // The reference has no plpgsql_check, so this is checked and not compared.
        "db lint": () => {
          const isEmulator =
            psql(
              url,
              "select count(*) from pg_available_extensions where default_version = 'emulated'",
            ) === "0\n";
          if (isEmulator)
            run(
              `supabase db lint --schema public --db-url ${url}`,
              /column \\"titel\\" does not exist/,
            );
          return "";
        },
        "migration down": () => change("migration down --last 1"),
        "migration up": () => change("migration up"),
        "db reset": () => change("db reset"),
      };
    },
  },
  {
    tool: "Supabase CLI",
    app: "supabase-cli",
    steps: ({ run, url }) => ({
      ...Object.fromEntries(
        ["typescript", "go", "python"].map((language) => [
          `gen types ${language}`,
          () =>
            run(
              `supabase gen types --query-timeout 5m --lang ${language} --schema public,zoo --db-url ${url}`,
            ),
        ]),
      ),
      "db advisors": () => {
        const findings =
          run(`supabase db advisors --level info --db-url ${url}`).match(
            /"cache_?[kK]ey": ?"[^"]*"/g,
          ) ?? [];
        assert.notEqual(findings.length, 0);
        return findings
          .filter((it) => /zoo|public/.test(it) && !it.includes("unused_index"))
          .sort()
          .join("\n");
      },
      // Without `--from`, it would make the database to compare with in Docker.
      "db diff": async () => {
        const shadow = await startPostgres(here("every-object"));
        try {
          psql(shadow.url, "drop view zoo.report; drop table zoo.samples");
          return run(
            `supabase db diff --use-pg-delta --schema public,zoo --from ${shadow.url} --to ${url}`,
            /zoo"?\."?report/,
          );
        } finally {
          shadow.stop();
        }
      },
      ...Object.fromEntries(
        INSPECTIONS.split(/\s+/).map((name) => [
          `inspect db ${name}`,
          () => (run(`supabase inspect db ${name} --db-url ${url}`), ""),
        ]),
      ),
    }),
  },
];
