import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { findBinary, type Sandbox } from "supabase-emulator";
import { describe, expect, onTestFinished, test as plainTest } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { hasLinuxTools } from "../harness/system.js";
import { connect, value } from "../wire/client.js";

const test = testOn({
  "migrations/1_limits.sql": `
    create table nodes (id int primary key, parent int references nodes, data jsonb);
    create function spin() returns void language plpgsql as $$
      begin loop begin null; exception when others then null; end; end loop; end $$;
    create function descend(n int) returns int language plpgsql as $$
      begin return case when n = 0 then 0 else descend(n - 1) + 1 end; end $$;
    create function again() returns trigger language plpgsql as $$
      begin insert into echoes default values; return null; end $$;
    create table echoes ();
    create trigger again after insert on echoes for each row execute function again();
    create function wide() returns setof text language sql as $$
      select x from (select repeat('x', 10000000) x offset 0) one, generate_series(1, 1000) $$;
    alter role anon set statement_timeout = '100ms';`,
});

const nested = (open: string, inner: string, close: string, depth: number) =>
  open.repeat(depth) + inner + close.repeat(depth);

async function rest(
  sandbox: Sandbox,
  path: string,
  body?: string,
  type = "application/json",
) {
  const headers = {
    apikey: sandbox.serviceRoleKey,
    // Without it the role is `anon`, whose statements have only 100 ms here.
    Authorization: `Bearer ${sandbox.serviceRoleKey}`,
    "Content-Type": type,
  };
  const method = body === undefined ? "GET" : "POST";
  const answer = await fetch(`${sandbox.apiUrl}/rest/v1/${path}`, {
    method,
    headers,
    body,
  });
  return { status: answer.status, text: await answer.text() };
}

describe("a statement past a limit is refused, and its connection lives on", () => {
  test.for([
    ["a huge series", "select count(*) from generate_series(1, 1e10)", "57014"],
    ["an endless loop that catches errors", "select spin()", "57014"],
    [
      "an endless recursive query",
      "with recursive r as (select 1 union all select 1 from r) select count(*) from r",
      "57014",
    ],
    [
      "a huge cross join",
      "select count(*) from generate_series(1, 9999) a, generate_series(1, 9999) b, generate_series(1, 9999) c",
      "57014",
    ],
    ["a long sleep", "select pg_sleep(1e9)", "57014"],
  ])("time: %s", async ([, sql, code], { sandbox }) => {
    const client = await connect(sandbox.dbUrl, { statement_timeout: 100 });
    await expect(client.query(sql)).rejects.toMatchObject({ code });
    expect(await value(client, "select 1")).toBe(1);
  });

  test.for([
    [
      "a result",
      "select repeat('x', 10000) || n from generate_series(1, 1e10) n",
    ],
    [
      "a sort",
      "select n from generate_series(1, 1e10) n order by repeat('x', 10000) || n",
    ],
    [
      "a string that doubles",
      "do $$ declare s text := 'x'; begin loop s := s || s; end loop; end $$",
    ],
    [
      "an aggregate",
      "select array_agg(repeat('x', 10000) || n) from generate_series(1, 1e10) n",
    ],
  ])("memory: %s", async ([, sql], { sandbox }) => {
    const client = await connect(sandbox.dbUrl, {
      options: "-c max_statement_memory=20MB",
    });
    await expect(client.query(sql)).rejects.toMatchObject({ code: "53200" });
    expect(await value(client, "select 1")).toBe(1);
  });

  test.for([
    ["function calls", "select descend(1001)"],
    ["triggers", "insert into echoes default values"],
    ["parentheses", `select ${nested("(", "1", ")", 1001)}`],
    ["subqueries", `select ${nested("(select ", "1", ")", 1001)}`],
    ["a chain of operators", `select 1${" + 1".repeat(100_000)}`],
    ["blocks", `do $$ ${nested("begin ", "null;", " end;", 1001)} $$`],
    ["JSON text", `select '${nested("[", "", "]", 1001)}'::jsonb`],
    [
      "JSON that a loop builds",
      "do $$ declare j jsonb; begin for i in 1..100000 loop j := jsonb_build_array(j); end loop; end $$",
    ],
    [
      "rows within rows",
      "do $$ declare r record; begin select 1 into r; loop select r as x into r; end loop; end $$",
    ],
  ])("nesting: %s", async ([, sql], { sandbox }) => {
    const client = await connect(sandbox.dbUrl);
    await expect(client.query(sql)).rejects.toMatchObject({ code: "54001" });
    expect(await value(client, "select descend(500)")).toBe(500);
  });

  test.for([
    ["a string", "select repeat('x', 2000000000)"],
    ["an array", "select array_fill(0, array[2000000000])"],
    [
      "copies in an array",
      "select array_fill(repeat('x', 10000000), array[1000])",
    ],
    ["copies in jsonb", "select jsonb_agg(x) from wide() x"],
  ])("size: %s", async ([, sql], { sandbox }) => {
    await expect(
      (await connect(sandbox.dbUrl)).query(sql),
    ).rejects.toMatchObject({ code: "54000" });
  });

  test("a costly password hash stops at the timeout", async ({ sandbox }) => {
    const client = await connect(sandbox.dbUrl, { statement_timeout: 100 });
    await expect(
      client.query("select crypt('secret', gen_salt('bf', 31))"),
    ).rejects.toMatchObject({ code: "57014" });
  });

  test("a runaway regular expression ends", async ({ sandbox }) => {
    const client = await connect(sandbox.dbUrl, { statement_timeout: 1000 });
    expect(await value(client, "select repeat('a', 5000) ~ '^(a+)+b'")).toBe(
      false,
    );
    const backtracking = value(
      client,
      "select repeat('a', 5000) ~ '^(a*)*\\1(?=b)'",
    );
    expect(await backtracking.catch((error) => error.code)).toBeOneOf([
      false,
      "57014",
    ]);
    expect(await value(client, "select 1")).toBe(1);
  });
});

describe("a request past a limit is refused, and the server lives on", () => {
  const columns = Array.from({ length: 4000 }, (_, index) => `c${index}`);
  const emptyRows = (count: number) => `[${Array(count).fill("{}")}]`;
  const filters = (depth: number) =>
    `nodes?or=${nested("(or", "(id.eq.1)", ")", depth - 1)}`;
  const embeds = (depth: number) =>
    `nodes?select=${nested("parent(", "id", ")", depth)}`;

  test.for<[string, number, string, string, string?, string?]>([
    ["deep filters", 400, "at most 32 levels", filters(33)],
    ["deep embeds", 400, "at most 32 levels", embeds(33)],
    [
      "deep JSON",
      500,
      "54001",
      "nodes",
      `{"id": 1, "data": ${nested("[", "", "]", 100_000)}}`,
    ],
    ["too many rows", 413, "500000 rows", "nodes", emptyRows(500_001)],
    [
      "too many values",
      413,
      "4000000 values",
      `nodes?columns=${columns}`,
      emptyRows(50_000),
    ],
    [
      "too many lines of CSV",
      413,
      "500000 rows",
      "nodes",
      `id${"\n1".repeat(500_001)}`,
      "text/csv",
    ],
    ["rows that share one large value", 500, "than 256 MB", "rpc/wide", "{}"],
  ])("%s", async ([, status, reason, ...request], { sandbox }) => {
    expect(await rest(sandbox, ...request)).toEqual({
      status,
      text: expect.stringContaining(reason),
    });
    expect(await rest(sandbox, "nodes")).toEqual({ status: 200, text: "[]" });
  });

  test("filters and embeds at the limit are answered", async ({ sandbox }) => {
    for (const path of [filters(32), embeds(32)])
      expect(await rest(sandbox, path)).toEqual({ status: 200, text: "[]" });
  });

  test("deep JSON in a user's metadata", async ({ sandbox }) => {
    const signUp = (depth: number) =>
      sandbox.anon().auth.signUp({
        email: `${depth}@example.com`,
        password: "a-password",
        options: { data: JSON.parse(nested('{"a":', "1", "}", depth - 1)) },
      });
    expect((await signUp(128)).error?.code).toBe("bad_json");
    expect((await signUp(127)).error).toBeNull();
  });

  test("over 1 MiB sent to auth", async ({ sandbox }) => {
    const { error } = await sandbox.anon().auth.signUp({
      email: "large@example.com",
      password: "a-password",
      options: { data: { padding: "x".repeat(1 << 20) } },
    });
    expect(error).toMatchObject({
      status: 413,
      code: "request_entity_too_large",
      message: "Request body too large (max 1048576 bytes)",
    });
  });

  test("a large result of the control API", async ({ sandbox }) => {
    await expect(sandbox.sql("select wide()")).rejects.toMatchObject({
      code: "54000",
    });
  });

  test("a role's statement timeout", async ({ sandbox }) => {
    expect((await sandbox.anon().rpc("spin")).error?.code).toBe("57014");
    expect(await rest(sandbox, "nodes")).toEqual({ status: 200, text: "[]" });
  });
});

test("a transaction past its memory is refused whole, and smaller ones load the same rows", async ({
  sandbox,
}) => {
  const client = await connect(sandbox.dbUrl, {
    options: "-c max_transaction_memory=1MB",
  });
  const part = (at: number) =>
    `insert into nodes select generate_series(${at}001, ${at + 1}000);`;
  const parts = [1, 2, 3, 4, 5, 6, 7, 8].map(part);
  await expect(client.query(parts.join(""))).rejects.toMatchObject({
    code: "53200",
    detail: "The transaction's uncommitted changes need more than 1MB.",
    hint: "Commit in smaller parts, or raise max_transaction_memory.",
  });
  for (const sql of parts) await client.query(sql);
  expect(await value(client, "select count(*) from nodes")).toBe("8000");
});

plainTest("the default time limits are those of the manual", async () => {
  const server = await new Workspace({
    "migrations/1_limits.sql": `create function timeouts() returns text[] language sql
      return array[current_setting('statement_timeout'), current_setting('lock_timeout')]`,
  }).serve();
  const user = await server.as(await server.createUser());
  const timeouts = [server.anon(), user, server.admin()].map(
    async (client) => (await client.rpc("timeouts")).data,
  );
  expect(await Promise.all(timeouts)).toEqual([
    ["3s", "8s"],
    ["8s", "8s"],
    ["8s", "8s"],
  ]);
  const client = await connect(server.dbUrl);
  expect(await value(client, "show statement_timeout")).toBe("2min");
  expect(await value(client, "show lock_timeout")).toBe("0");
  expect(await value(client, "show idle_in_transaction_session_timeout")).toBe(
    "0",
  );
  expect(await server.sql("show statement_timeout")).toEqual([
    { statement_timeout: "30s" },
  ]);
});

plainTest.runIf(hasLinuxTools)(
  "under a memory cap of 2 GB, runaways are refused and the server lives on",
  async () => {
    const server = await new Workspace({ "config.toml": "" }).serve();
    execFileSync("prlimit", [
      `--pid=${server.process.pid}`,
      `--data=${2 ** 31}`,
    ]);
    await expect(
      server.sql(
        "select repeat('x', 100000) || n from generate_series(1, 1e10) n",
      ),
    ).rejects.toThrow("out of memory");
    const client = await connect(server.dbUrl, { statement_timeout: 500 });
    for (const runaway of [
      "select generate_series(1, 1e10)",
      "select * from generate_series(1, 1e10)",
      "do $$ begin loop end loop; end $$",
      "select repeat('a', 100001) ~ '^(a*)(a*)(a*)\\1\\2\\3$'",
    ])
      await expect(client.query(runaway), runaway).rejects.toMatchObject({
        code: expect.stringMatching(/57014|53200|2201B/),
      });
    expect(await server.sql("select 1 as one")).toEqual([{ one: 1 }]);
  },
);

plainTest.runIf(hasLinuxTools)(
  "one runaway after another does not raise the peak of memory",
  async () => {
    const server = await new Workspace({ "config.toml": "" }).serve();
    const client = await connect(server.dbUrl);
    await client.query("set max_statement_memory = '100MB'");
    for (let round = 0; round < 6; round++)
      await expect(
        client.query(
          "select repeat('x', 10000) || n from generate_series(1, 1e10) n",
        ),
      ).rejects.toMatchObject({ code: "53200" });
    const status = readFileSync(`/proc/${server.process.pid}/status`, "utf8");
    const peakKilobytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]);
    expect(peakKilobytes).toBeLessThan(400_000);
  },
);

plainTest.runIf(hasLinuxTools)(
  "a shell's low limit on open files is raised",
  async () => {
    const workspace = new Workspace({ "config.toml": "" });
    const serve = ["serve", "--memory", "--json", "--port", "0"];
    const server = spawn(
      "prlimit",
      ["--nofile=256:4096", findBinary(), ...serve],
      {
        cwd: workspace.path,
      },
    );
    onTestFinished(() => void server.kill("SIGKILL"));
    await once(server.stdout, "data");
    expect(readFileSync(`/proc/${server.pid}/limits`, "utf8")).toMatch(
      /open files +4096/,
    );
  },
);
