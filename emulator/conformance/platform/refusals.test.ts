// What Supabase refuses runs in a project's files with a warning, and nowhere else.
// sql/cases/supabase-privileges.slt has Supabase's verdict on each kind of statement.
import { describe, expect, test } from "vitest";
import { Workspace, type Files } from "../harness/index.js";

const MIGRATION = "migrations/2_change.sql";
const RLS = "alter table storage.objects enable row level security;";
const POST = "select net.http_post('http://example.com')";
const serve = ["serve", "--port", "0", "--data", "data"];

function projectWith(files: Files): Workspace {
  return new Workspace({
    "config.toml": "[api]\nauto_expose_new_tables = false",
    "migrations/1_base.sql": `create extension pg_cron;
      create role app; create table t (id serial, note text);
      create function touch() returns trigger language plpgsql set search_path = '' as 'begin return new; end';
      create trigger on_signup after insert on auth.users for each row execute function touch();`,
    ...files,
  });
}

async function check(workspace: Workspace, ...flags: string[]) {
  const { code, stdout } = await workspace.run(["check", "--json", ...flags]);
  return { code, problems: JSON.parse(stdout).problems };
}

const refused = (fix: string) =>
  expect.stringMatching(new RegExp(`^Supabase refuses this: .*${fix}`));

// Each with its SQLSTATE, a part of its fix, and proof that it ran.
const statements = [
  [RLS, "42501", "have row security already", "true"],
  [
    "alter table auth.users add nickname text;",
    "42501",
    "an object of your own",
    "not exists (select nickname from auth.users)",
  ],
  [
    "create index by_age on auth.users (created_at);",
    "42501",
    "an object of your own",
    "to_regclass('auth.by_age') is not null",
  ],
  [
    "comment on trigger on_signup on auth.users is 'x';",
    "42501",
    "Leave it out",
    "true",
  ],
  [
    "create function auth.x() returns bool language sql return true;",
    "42501",
    "a schema of your own",
    "auth.x()",
  ],
  [
    "set role supabase_auth_admin; create table auth.extra (); reset role;",
    "42501",
    "a service's role",
    "to_regclass('auth.extra') is not null",
  ],
  ["set role app;", "42501", "Grant the role to postgres", "true"],
  [
    "truncate auth.users restart identity cascade;",
    "42501",
    "Leave it out",
    "true",
  ],
  [
    "alter database postgres set app.x = 'on';",
    "42501",
    "in Vault",
    "current_setting('app.x')::bool",
  ],
  [
    "insert into cron.job (schedule, command) values ('0 0 1 1 *', 'select');",
    "42501",
    "cron.schedule",
    "exists (table cron.job)",
  ],
  [
    "alter role anon bypassrls;",
    "42501",
    "a role of your own",
    "(select rolbypassrls from pg_roles where rolname = 'anon')",
  ],
  [
    "grant supabase_auth_admin to postgres;",
    "42501",
    "not the role",
    "not pg_has_role('supabase_auth_admin', 'member')",
  ],
  [
    "create view answers as table net._http_response;",
    "42P01",
    "create extension pg_net",
    "true",
  ],
  ["create extension plv8;", "0A000", "Postgres 15", "true"],
  ["create extension timescaledb;", "0A000", "Postgres 15", "true"],
  [
    `insert into t default values; ${POST};`,
    "3F000",
    "create extension pg_net",
    "(select max(id) = 1 from t)",
  ],
] as const;

describe.each(statements)("%s", (sql, code, fix, proof) => {
  test("runs in a migration, with a warning or under strict an error", async () => {
    const workspace = projectWith({ [MIGRATION]: `-- first\n${sql}` });
    const problem = { file: MIGRATION, line: 2, code };
    expect(await check(workspace)).toEqual({
      code: 0,
      problems: [{ ...problem, severity: "warning", message: refused(fix) }],
    });
    const ran = await workspace.run([
      "sql",
      "-o",
      "json",
      "-c",
      `select ${proof} as ran`,
    ]);
    expect(JSON.parse(ran.stdout)).toEqual([{ ran: true }]);
    expect(await check(workspace, "--strict")).toMatchObject({
      code: 1,
      problems: [{ ...problem, severity: "error" }],
    });
  });
});

test("each of them fails anywhere else", async () => {
  const server = await projectWith({}).serve();
  for (const [sql, code] of statements)
    await expect(server.sql(sql), sql).rejects.toMatchObject({ code });
});

test("a function that got past a refusal in a seed does not later", async () => {
  const server = await projectWith({
    [MIGRATION]: `create function pause() returns void language plpgsql as
      'begin update cron.job set active = false; end'`,
    "seed.sql": "select pause()",
  }).serve();
  expect(server.output()).toContain("seed.sql:1: Supabase refuses this");
  await expect(server.sql("select pause()")).rejects.toMatchObject({
    code: "42501",
  });
});

test("code that catches the refusal takes the path that it takes on Supabase", async () => {
  const attempt = (handler: string) => `do $$ begin
    create index by_age on auth.users (created_at);
    exception when insufficient_privilege then ${handler}; end $$;`;
  const workspace = projectWith({
    [MIGRATION]: attempt("insert into t (note) values ('caught')"),
  });
  expect(await check(workspace, "--strict")).toEqual({ code: 0, problems: [] });
  expect(await (await workspace.serve()).sql("select note from t")).toEqual([
    { note: "caught" },
  ]);
  expect(
    await check(projectWith({ [MIGRATION]: attempt("raise") })),
  ).toMatchObject({
    code: 0,
    problems: [{ severity: "warning", code: "42501" }],
  });
});

test("what no version of Supabase allowed stays an error", async () => {
  const { problems } = await check(
    projectWith({
      [MIGRATION]: `alter table t owner to supabase_admin;
        set role anon;
        create function auth.x() returns bool language sql return true;`,
    }),
  );
  expect(problems).toMatchObject([
    { severity: "error", line: 1, code: "42501" },
    { severity: "error", line: 3, code: "42501" },
  ]);
});

test.each([
  ["seed.sql", "copy t (note) from stdin;\na\n\\.\n", "42601", "Use INSERT"],
  ["seed.sql", "\\restrict key\nselect 1;", "42601", "not psql"],
  ["seed.sql", "vacuum;", "25001", "in a migration"],
  [MIGRATION, "lock table t;", "25P01", "Put BEGIN and COMMIT"],
  ["migrations/1_same.sql", "select 1;", "23505", "another number"],
])("the CLI cannot run %s holding %j", async (file, sql, code, fix) => {
  expect(await check(projectWith({ [file]: sql }))).toMatchObject({
    code: 0,
    problems: [{ severity: "warning", file, code, message: refused(fix) }],
  });
});

test("what the CLI can run gets no warning", async () => {
  const workspace = projectWith({
    "config.toml": `[api]\nauto_expose_new_tables = false
      [db]\nmajor_version = 15\n[experimental.webhooks]\nenabled = true`,
    [MIGRATION]: `create extension plv8; begin; lock table t; commit; ${POST};
      create index concurrently on t (id);
      create policy reads on storage.objects using (true); drop trigger on_signup on auth.users;`,
    "seed.sql": "lock table t; set session_replication_role = replica;",
  });
  expect(await check(workspace, "--strict")).toEqual({ code: 0, problems: [] });
});

test("check names a function that needs pg_net, with the fix", async () => {
  const { stdout } = await projectWith({
    [MIGRATION]: `create function ping() returns void language plpgsql set search_path = '' as $$
      begin perform net.http_get('http://example.com'); end $$`,
  }).run(["check"]);
  expect(stdout).toMatch(
    /schema "net" does not exist[^]*create extension pg_net/,
  );
});

test("a webhook without pg_net gets a warning, and a sign-up that needs it gets it", async () => {
  const webhook = (
    table: string,
  ) => `create trigger tell after insert on ${table} for each row
    execute function supabase_functions.http_request('http://example.com', 'POST')`;
  const warning = {
    severity: "warning",
    message: refused("create extension pg_net"),
  };
  expect(await check(projectWith({ [MIGRATION]: webhook("t") }))).toMatchObject(
    {
      code: 0,
      problems: [{ ...warning, file: MIGRATION }],
    },
  );
  const users = '[[user]]\nemail = "a@example.com"';
  expect(
    await check(
      projectWith({ [MIGRATION]: webhook("auth.users"), "users.toml": users }),
    ),
  ).toMatchObject({ code: 0, problems: [{ ...warning, file: "users.toml" }] });
});

describe("a start", () => {
  test("warns each time, until the file is mended", async () => {
    const workspace = projectWith({ [MIGRATION]: RLS });
    const outputOfStart = async () => {
      const server = await workspace.serve();
      await server.createSandbox();
      await server.stop();
      return server.output().match(/2_change.sql:1: Supabase refuses/g);
    };
    expect(await outputOfStart()).toHaveLength(1);
    expect(await outputOfStart()).toHaveLength(1);
    expect(await workspace.run([...serve, "--strict"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("must be owner of table objects"),
    });
    workspace.writeProject({ [MIGRATION]: "select 1" });
    expect(await outputOfStart()).toBeNull();
  });

  test("under strict leaves stored data without the migration", async () => {
    const workspace = projectWith({ "emulator.toml": "strict = true" });
    await (await workspace.serve()).stop();
    workspace.writeProject({ [MIGRATION]: `drop table t; ${RLS}` });
    expect((await workspace.run(serve)).code).toBe(1);
    workspace.writeProject({ [MIGRATION]: "" });
    expect(await (await workspace.serve()).sql("table t")).toEqual([]);
  });

  test("gives stored data pg_net for a new migration that needs it", async () => {
    const workspace = projectWith({});
    await (await workspace.serve()).stop();
    workspace.writeProject({ [MIGRATION]: POST });
    const server = await workspace.serve();
    expect(server.output()).toMatch(/refuses this: schema "net"[^]*Applied/);
  });

  test("is strict in a project from init", async () => {
    const workspace = new Workspace();
    await workspace.run(["init"]);
    expect((await check(workspace)).code).toBe(0);
    workspace.writeProject({ "migrations/99990101000000_rls.sql": RLS });
    expect((await workspace.run(serve)).code).toBe(1);
  });
});

test("the demo holds nothing that Supabase refuses", async () => {
  const workspace = new Workspace();
  await workspace.run(["init", "--demo"]);
  expect((await check(workspace, "--strict")).code).toBe(0);
});
