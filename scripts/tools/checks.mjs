// What each tool is asked to do. A step gives a text, which must be the same on Postgres.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { call } from "./programs.mjs";

/**
 * @typedef {object} Place
 * @property {string} url
 * @property {string} folder A scratch folder, with a copy of the tool's folder of `apps`.
 * @property {(command: string, expected?: RegExp) => string} run Runs words there, with DATABASE_URL.
 *
 * @typedef {Record<string, () => string | Promise<string>>} Steps
 *
 * @typedef {object} Check
 * @property {string} tool
 * @property {string} [app] A folder of `apps`.
 * @property {boolean} [isEmpty] Whether the database starts without `every-object`.
 * @property {(place: Place) => Steps} steps
 */

/** @type {(path: string) => string} */
export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * @param {Check} check
 * @param {string} url
 * @param {string} folder
 * @returns {Place}
 */
export function prepare({ app }, url, folder) {
  mkdirSync(folder, { recursive: true });
  if (app) cpSync(here(`apps/${app}`), folder, { recursive: true });
  const env = {
    DATABASE_URL: url,
    PGSSLMODE: "disable",
    HOME: folder,
    PYTHONPATH: ".",
    DJANGO_SETTINGS_MODULE: "settings",
  };
  /** @type {Place["run"]} */
  const run = (command, expected = /^/) => {
    const [program = "", ...args] = command.split(" ");
    const { stdout, stderr } = call(program, args, { cwd: folder, env });
    assert.match(stdout + stderr, expected);
    return stdout;
  };
  return { url, folder, run };
}

/** @type {(place: Place) => string} */
const schemaOf = ({ run, url }) =>
  run(
    `pg_dump --schema-only --schema=public --restrict-key=key ${url}`,
  ).replace(/-- Dumped from.*/, "");

/** @type {(place: Place, ...path: string[]) => string} */
const read = ({ folder }, ...path) =>
  readFileSync(join(folder, ...path), "utf8");

/** @type {Check[]} */
export const ORMS = [
  {
    tool: "drizzle-kit",
    app: "drizzle",
    isEmpty: true,
    steps: (place) => {
      const flags = `--dialect postgresql --url ${place.url}`;
      const push = `drizzle-kit push ${flags} --schema schema.js`;
      return {
        push: () => (place.run(push, /Changes applied/), schemaOf(place)),
        "a second push": () => (place.run(push, /No changes detected/), ""),
        pull: () => (
          place.run(`drizzle-kit pull ${flags} --out pulled`),
          read(place, "pulled/schema.ts")
        ),
      };
    },
  },
  {
    tool: "Prisma",
    app: "prisma",
    isEmpty: true,
    steps: (place) => {
      const prisma = (
        /** @type {string} */ command,
        /** @type {RegExp} */ expected,
      ) => (
        place.run(`prisma ${command} --skip-generate`, expected),
        schemaOf(place)
      );
      return {
        "db push": () => prisma("db push", /now in sync/),
        "a second push": () => prisma("db push", /already in sync/),
        "db pull": () => place.run("prisma db pull --print", /model Book/),
        "migrate reset": () =>
          prisma("migrate reset --force", /reset successful/),
        "migrate dev": () =>
          prisma("migrate dev --name first", /created and applied/),
        "migrate dev after an edit": () => {
          const edited = read(place, "schema.prisma")
            .replace("  live", "  sold")
            .replace("VarChar(80)", "Text");
          writeFileSync(
            join(place.folder, "schema.prisma"),
            edited.replace("  draft", "  draft\n  live"),
          );
          return prisma("migrate dev --name second", /created and applied/);
        },
        "migrate dev again": () => prisma("migrate dev", /Already in sync/),
      };
    },
  },
  {
    tool: "Alembic and SQLAlchemy",
    app: "alembic",
    isEmpty: true,
    steps: (place) => ({
      autogenerate: () => {
        mkdirSync(join(place.folder, "migrations/versions"));
        place.run("alembic revision --autogenerate --rev-id first");
        return read(place, "migrations/versions/first_.py");
      },
      upgrade: () => (place.run("alembic upgrade head"), schemaOf(place)),
      "a second autogenerate": () =>
        place.run("alembic check", /No new upgrade/),
      downgrade: () => (place.run("alembic downgrade base"), schemaOf(place)),
    }),
  },
  {
    tool: "Alembic and SQLAlchemy",
    app: "alembic",
    steps: ({ run }) => ({
      "reflection of every object": () => run("python reflect.py zoo"),
    }),
  },
  {
    tool: "Django",
    app: "django",
    isEmpty: true,
    steps: (place) => ({
      migrate: () => (
        place.run("django-admin makemigrations shop"),
        place.run("django-admin migrate"),
        schemaOf(place)
      ),
      inspectdb: () => place.run("django-admin inspectdb"),
      test: () => (place.run("django-admin test --noinput", /Ran 2 tests/), ""),
      "test --parallel": () => (
        place.run(
          "django-admin test --noinput --parallel 2",
          /Cloning[^]*Ran 2 tests/,
        ),
        ""
      ),
    }),
  },
  {
    tool: "pg-boss",
    app: "pg-boss",
    isEmpty: true,
    steps: ({ run, url }) => ({
      "jobs and supervise": () => run("node work.js"),
      "a second start": () => run("node work.js"),
      "its schema": () =>
        run(
          `pg_dump --schema-only --schema=pgboss --restrict-key=key ${url}`,
        ).replace(/-- Dumped from.*/, ""),
    }),
  },
];
