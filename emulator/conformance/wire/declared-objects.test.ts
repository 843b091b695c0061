import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { connect, value } from "./client.js";

const objects = `
  create extension unaccent with schema extensions;
  create type mood as enum ('low', 'high');
  create function score(mood) returns int language sql immutable return length($1::text);
  create cast (mood as int) with function score as implicit;
  create operator === (leftarg = int, rightarg = int, function = int4eq, commutator = ===);
  create aggregate product(numeric) (sfunc = numeric_mul, stype = numeric, initcond = 1);
  create collation no_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
  create text search dictionary unstopped (template = snowball, language = french);
  create text search configuration fr (copy = french);
  alter text search configuration fr alter mapping for word with extensions.unaccent, unstopped;
  comment on collation no_case is 'Ignores case';
  create table person (name text collate no_case unique, felt mood);
  create view summary as
    select concat_ws(' ', product(felt::int), max(to_tsvector('fr', name)::text)) from person where felt === 4 and name = 'ÉVA';`;

const greeter = `
  create extension pg_tle;
  select pgtle.install_extension('ann@greeter', '1.0', 'Says hello',
    $$create function greet() returns text return 'hello from @extschema@'$$,
    array['citext']);
  select pgtle.install_update_path('ann@greeter', '1.0', '1.1', 'create table greeted (name citext)');`;

test("aggregates, operators, casts, collations and configurations outlive a restart", async () => {
  const workspace = new Workspace({
    "config.toml": "",
    "migrations/1_objects.sql": objects,
    "seed.sql": "insert into person values ('Éva', 'high')",
  });
  await (await workspace.serve()).stop();
  const db = await connect((await workspace.serve()).dbUrl);
  expect(await value(db, "table summary")).toBe("4 'eva':1");
  await expect(
    db.query("insert into person values ('éVA')"),
  ).rejects.toMatchObject({ code: "23505" });
});

test("db diff writes them as a migration", async () => {
  const workspace = new Workspace({ "config.toml": "" });
  await (await connect((await workspace.serve()).dbUrl)).query(objects);
  const diff = await workspace.run(["db", "diff", "--data", "data"]);
  expect(diff).toMatchObject({ code: 0 });
  const copy = new Workspace({
    "config.toml": "",
    "migrations/1_diff.sql": diff.stdout,
  });
  const db = await connect((await copy.serve()).dbUrl);
  await db.query("insert into person values ('Éva', 'high')");
  expect(await value(db, "table summary")).toBe("4 'eva':1");
  expect(
    await value(db, "select obj_description('no_case'::regcollation)"),
  ).toBe("Ignores case");
});

test("pg_tle installs, updates and removes an extension", async () => {
  const workspace = new Workspace({
    "config.toml": "",
    "migrations/1_greeter.sql": greeter,
  });
  const db = await connect((await workspace.serve()).dbUrl);
  const failure = (sql: string) => db.query(sql).catch((error) => error.code);
  expect(
    await value(
      db,
      "select array_agg(version order by version) from pgtle.available_extension_versions()",
    ),
  ).toEqual(["1.0", "1.1"]);
  expect(await failure('create extension "ann@greeter"')).toBe("42704");
  expect(
    await failure(`create extension "ann@greeter" version '2.0' cascade`),
  ).toBe("22023");
  await db.query('create extension "ann@greeter" schema extensions cascade');
  expect(await value(db, "select greet()")).toBe("hello from extensions");
  await db.query(
    `select pgtle.set_default_version('ann@greeter', '1.1'); alter extension "ann@greeter" update; table extensions.greeted`,
  );
  expect(await failure("drop function greet")).toBe("2BP01");
  expect(await failure("select pgtle.uninstall_extension('ann@greeter')")).toBe(
    "2BP01",
  );
  await db.query('drop extension "ann@greeter"');
  expect(await failure("table extensions.greeted")).toBe("42P01");
  const uninstall = "select pgtle.uninstall_extension_if_exists('ann@greeter')";
  expect([await value(db, uninstall), await value(db, uninstall)]).toEqual([
    true,
    false,
  ]);
  expect(
    await failure(
      "set role anon; select pgtle.install_extension('x', '1', '', '')",
    ),
  ).toBe("42501");
});
