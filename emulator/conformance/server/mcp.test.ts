import { expect } from "vitest";
import type { Backend } from "supabase-emulator";
import { testOn } from "../harness/index.js";
import { rawGet } from "./http.js";
import { ada, bob, bodies, project } from "./notes.js";

const test = testOn(project);

function post(url: string, body: unknown, headers = {}) {
  return fetch(url, {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

function client({ apiUrl }: Backend, query = "") {
  const ask = async (method: string, params = {}) => {
    const message = { jsonrpc: "2.0", id: 1, method, params };
    return (await post(`${apiUrl}/mcp${query}`, message)).json();
  };
  /** A tool's answer, or what it has between its tags. */
  const call = async (name: string, args = {}) => {
    const { result } = await ask("tools/call", { name, arguments: args });
    const answer = JSON.parse(result.content[0].text);
    expect(result.isError ?? false).toBe("error" in answer);
    const data = /<(untrusted-data-[^>]+)>\n(.*)\n<\/\1>/s.exec(answer.result);
    return data ? JSON.parse(data[2]!) : answer;
  };
  const names = async () =>
    (await ask("tools/list")).result.tools.map(
      (tool: { name: string }) => tool.name,
    );
  return { ask, call, names };
}

test("speaks JSON-RPC with no key and no session", async ({ sandbox }) => {
  const { ask, call } = client(sandbox);
  const url = `${sandbox.apiUrl}/mcp`;
  for (const [asked, agreed] of [
    ["2025-03-26", "2025-03-26"],
    ["1999", "2025-11-25"],
  ])
    expect(
      (await ask("initialize", { protocolVersion: asked })).result
        .protocolVersion,
    ).toBe(agreed);
  expect((await ask("resources/list")).error.code).toBe(-32601);
  const ping = { jsonrpc: "2.0", id: "a", method: "ping" };
  const notice = { jsonrpc: "2.0", method: "notifications/initialized" };
  expect(await (await post(url, [ping, notice])).json()).toEqual([
    { jsonrpc: "2.0", id: "a", result: {} },
  ]);
  const answers = [
    await post(url, notice),
    await post(url, "{"),
    await post(url, [7]),
    await post(`${url}?features=billing`, ping),
    await post(url, ping, { "mcp-protocol-version": "1999" }),
    await fetch(url),
    await post(url, ping, { accept: "*/*" }),
    await post(url, ping, { "content-type": "text/plain" }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([
    202, 400, 400, 400, 400, 405, 406, 415,
  ]);
  for (const [name, args, message] of [
    ["nothing", {}, "tool not found"],
    ["search_docs", {}, "offline"],
    ["execute_sql", {}, 'needs the argument "query"'],
    ["execute_sql", { query: "", sandbox_id: "x" }, 'no argument "sandbox_id"'],
    ["execute_sql", { query: "", sandbox: "gone" }, "no sandbox gone"],
    ["execute_sql", { query: "", sandbox: null }, "not valid"],
    ["get_advisors", { type: "taste" }, "not valid"],
  ] as const)
    expect((await call(name, args)).error.message).toContain(message);
});

test("answers no other origin and no other host", async ({ emulator }) => {
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const foreign = await post(`${emulator.apiUrl}/mcp`, ping, {
    origin: "http://localhost:3000",
  });
  expect(foreign.status).toBe(403);
  expect(foreign.headers.has("access-control-allow-origin")).toBe(false);
  expect(
    (await rawGet(emulator.apiUrl, "/mcp", { host: "rebound.example" })).status,
  ).toBe(403);
});

test("the CLI's tools change and describe the database", async ({
  sandbox,
}) => {
  const { call } = client(sandbox);
  const migrate = (name: string, query: string) =>
    call("apply_migration", { name, query });
  await migrate("mood", "create type mood as enum ('up', 'down')");
  await migrate(
    "tags",
    "create table tags (note bigint primary key references notes, mood mood unique, n int default 1 check (n > 0))",
  );
  expect(
    (await migrate("bad", "create table half (); select 1/0")).error.code,
  ).toBe("22012");
  const { migrations } = await call("list_migrations");
  expect(migrations.slice(1)).toMatchObject([
    { name: "mood" },
    { name: "tags" },
  ]);
  expect(await call("list_tables")).toEqual({
    tables: [
      { name: "public.notes", rls_enabled: true, rows: 1 },
      { name: "public.tags", rls_enabled: false, rows: 0 },
    ],
    advisory: expect.objectContaining({
      remediation_sql: "ALTER TABLE public.tags ENABLE ROW LEVEL SECURITY;",
    }),
  });
  expect(
    (await call("list_tables", { verbose: true })).tables[1],
  ).toMatchObject({
    columns: [
      {
        name: "note",
        data_type: "bigint",
        format: "int8",
        options: ["updatable"],
      },
      {
        data_type: "USER-DEFINED",
        options: ["nullable", "updatable", "unique"],
        enums: ["up", "down"],
      },
      { default_value: "1", check: "n > 0" },
    ],
    primary_keys: ["note"],
    foreign_key_constraints: [
      {
        source_columns: ["note"],
        target_table: "public.notes",
        target_columns: ["id"],
      },
    ],
  });
  expect((await call("list_extensions")).extensions).toContainEqual(
    expect.objectContaining({ name: "pgcrypto", schema: "extensions" }),
  );
  const query = "begin; delete from notes returning id, body; rollback";
  expect(await call("execute_sql", { query })).toEqual([
    { id: 1, body: "seeded" },
  ]);
  const advice = async (type: string) =>
    (await call("get_advisors", { type })).result.map(
      (lint: { name: string }) => lint.name,
    );
  expect(await advice("security")).toContain("rls_disabled_in_public");
  expect(await advice("performance")).not.toContain("rls_disabled_in_public");
  expect((await call("generate_typescript_types")).types).toContain("tags: {");
  expect(await call("get_project_url")).toEqual({ url: sandbox.apiUrl });
  expect((await call("get_publishable_keys")).keys[0].api_key).toBe(
    sandbox.status.publishable_key,
  );
});

test("read_only and features narrow the tools", async ({ sandbox }) => {
  const { call, names } = client(
    sandbox,
    "?read_only=true&features=database,emulator",
  );
  expect(await names()).toEqual([
    "list_tables",
    "list_extensions",
    "list_migrations",
    "execute_sql",
    "read_inbox",
    "explain_refusal",
    "audit",
  ]);
  const query = "delete from notes";
  const errors = [
    await call("execute_sql", { query: "create temp table t ()" }),
    await call("execute_sql", { query: `begin read write; ${query}; commit` }),
    await call("execute_sql", { query: `set role postgres; ${query}` }),
    await call("apply_migration", { name: "a", query }),
    await call("execute_sql_as", { as: "postgres", query }),
    await call("get_project_url"),
  ];
  expect(errors.map(({ error }) => error.code ?? error.message)).toEqual([
    "25006",
    "42501",
    "42501",
    "Cannot call apply_migration in read-only mode.",
    "Cannot call execute_sql_as in read-only mode.",
    "tool not found",
  ]);
  expect(
    await call("execute_sql", { query: "select body from notes" }),
  ).toEqual([{ body: "seeded" }]);
});

test("a tool acts on the sandbox that it is given", async ({ emulator }) => {
  const { call } = client(emulator);
  const { id: sandbox, api_url } = await call("create_sandbox");
  const add = {
    sandbox,
    query: "insert into notes (id, body) values ($1, 'new')",
    params: [7],
  };
  expect(await call("execute_sql_as", { ...add, as: bob.email })).toMatchObject(
    { count: 1 },
  );
  const read = { sandbox, query: "select body from notes", as: bob.email };
  expect((await call("execute_sql_as", read)).rows).toEqual([["new"]]);
  expect(await bodies(emulator)).toEqual(["seeded"]);
  expect((await call("get_project_url", { sandbox })).url).toBe(api_url);
  await call("delete_sandbox", { sandbox });
  expect((await fetch(`${api_url}/auth/v1/health`)).status).toBe(404);
});

test("audit finds a hole that was made in the sandbox", async ({ sandbox }) => {
  const { call } = client(sandbox);
  await sandbox.sql("alter table notes disable row level security");
  expect((await call("audit")).findings).toContainEqual(
    expect.objectContaining({ object: "public.notes", severity: "hole" }),
  );
  expect(await bodies(sandbox)).toEqual(["seeded"]);
});

test("tells of mail, requests and why one was refused", async ({ sandbox }) => {
  const { call } = client(sandbox);
  const owner = (await sandbox.session(ada.email)).user.id;
  await (
    await sandbox.as(bob.email)
  )
    .from("notes")
    .insert({ owner, body: "forged" });
  await sandbox.anon().auth.signInWithOtp({ email: ada.email });
  expect((await call("read_inbox", { to: ada.email })).messages).toMatchObject([
    { link: expect.stringContaining(sandbox.apiUrl) },
  ]);
  expect(
    (await call("explain_refusal", { path: "notes" })).requests,
  ).toMatchObject([
    {
      status: 403,
      role: "authenticated",
      notes: expect.arrayContaining([expect.stringContaining("own notes")]),
    },
  ]);
  const sql =
    "select event_message from postgrest_logs where timestamp > now() - interval '1 hour'";
  expect(await call("query_logs", { sql })).toEqual([
    { event_message: "POST | 403 | /rest/v1/notes" },
  ]);
  expect(
    await call("query_logs", {
      sql,
      iso_timestamp_end: "2001-01-01T00:00:00Z",
    }),
  ).toEqual([]);
});
