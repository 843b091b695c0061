import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const data = ["--data", "data"];

async function initialised() {
  const workspace = new Workspace();
  expect((await workspace.run(["init"])).code).toBe(0);
  const sql = (text: string, ...flags: string[]) =>
    workspace.run(["sql", ...data, "-c", text, ...flags]);
  const count = async (...flags: string[]) =>
    JSON.parse(
      (await sql("select count(*) from notes", "-o", "json", ...flags)).stdout,
    )[0].count;
  return { workspace, sql, count };
}

describe.each(["without", "with"])("%s a server", (mode) => {
  async function ready() {
    const project = await initialised();
    if (mode === "with") await project.workspace.serve();
    return project;
  }

  test("sql changes stored data, as postgres or as a user, and reset undoes it", async () => {
    const { workspace, sql, count } = await ready();
    expect(
      (
        await sql(
          "insert into notes (body) values ('b')",
          "--as",
          "dev@example.com",
        )
      ).stdout,
    ).toBe("INSERT 0 1\n");
    expect([await count(), await count("--as", "anon")]).toEqual([2, 0]);
    expect((await workspace.run(["reset", ...data])).code).toBe(0);
    expect(await count()).toBe(1);
  });

  test("sql reads a file or its input, and a failure changes nothing", async () => {
    const { workspace, count } = await ready();
    workspace.write({ "bad.sql": "delete from notes;\nselect 1/0;" });
    const failed = await workspace.run(["sql", ...data, "-f", "bad.sql"]);
    expect([failed.code, failed.stderr]).toEqual([
      1,
      expect.stringContaining("bad.sql:2: division by zero (22012)"),
    ]);
    expect(await count()).toBe(1);
    const { stdout } = await workspace.run(
      ["sql", ...data],
      "select 1 as a, E'x\\x1b' as b",
    );
    expect(stdout).toBe(" a | b\n---+---------\n 1 | x\\u{1b}\n(1 row)\n");
  });

  test("a saved state serves on another machine", async () => {
    const { workspace, sql } = await ready();
    await sql("update notes set body = 'saved'");
    expect(
      (await workspace.run(["snapshot", "save", "state.sqlite", ...data])).code,
    ).toBe(0);
    const server = await new Workspace().serve({
      fixture: join(workspace.path, "state.sqlite"),
      data: undefined,
    });
    await server.sql("delete from notes");
    expect(
      await (await server.createSandbox()).sql("select body from notes"),
    ).toEqual([{ body: "saved" }]);
    await server.reset();
    expect(await server.sql("select body from notes")).toEqual([
      { body: "saved" },
    ]);
  });
});

test("a saved state holds files, inbox and clock, and export writes the files", async () => {
  const workspace = new Workspace({ "config.toml": "[storage.buckets.b]" });
  const first = await workspace.serve();
  await first.admin().storage.from("b").upload("x/a.txt", "bytes");
  await first.anon().auth.signInWithOtp({ email: "ada@example.com" });
  await first.setClock("2031-01-01T00:00:00Z");
  await workspace.run(["snapshot", "save", "state.sqlite", ...data]);
  await workspace.run(["export", "--files", "out", ...data]);
  expect(readFileSync(join(workspace.path, "out/b/x/a.txt"), "utf8")).toBe(
    "bytes",
  );

  const second = await workspace.serve({
    fixture: "state.sqlite",
    data: "other",
  });
  expect(
    await (
      await second.admin().storage.from("b").download("x/a.txt")
    ).data?.text(),
  ).toBe("bytes");
  expect(await second.inbox()).toHaveLength(1);
  expect((await second.now()).getUTCFullYear()).toBe(2031);

  await first.stop();
  await expect(workspace.serve({ fixture: "state.sqlite" })).rejects.toThrow(
    "already holds other data",
  );
});

test("status gives the running server's URLs under the Supabase CLI's names", async () => {
  const { workspace } = await initialised();
  const env = async () =>
    (await workspace.run(["status", "-o", "env", ...data])).stdout;
  expect(await env()).toContain('API_URL="http://127.0.0.1:54321"\n');
  expect(existsSync(join(workspace.path, "data"))).toBe(false);
  const server = await workspace.serve();
  expect(await env()).toContain(`API_URL="${server.apiUrl}"\n`);
  expect(await env()).toContain(
    `SERVICE_ROLE_KEY="${server.serviceRoleKey}"\n`,
  );
  await server.stop("SIGKILL");
  expect((await workspace.run(["status", ...data])).stdout).toContain(
    "not running",
  );
});

test("init overwrites nothing, and --demo writes a project with no warning", async () => {
  const { workspace } = await initialised();
  expect((await workspace.run(["init", "--demo"])).stderr).toContain(
    "already holds files",
  );
  await workspace.run(["init", "--demo", "--project", "demo"]);
  const check = await workspace.run(["check", "--json", "--project", "demo"]);
  expect([check.code, JSON.parse(check.stdout).problems]).toEqual([0, []]);
});

test("check lists every failure with its place", async () => {
  const workspace = new Workspace({
    "migrations/1_t.sql":
      "select nothing;\ncreate table t (n int);\ndrop table u;",
  });
  const { code, stdout } = await workspace.run(["check", "--json"]);
  const errors = JSON.parse(stdout).problems.filter(
    ({ severity }) => severity === "error",
  );
  expect(code).toBe(1);
  expect(errors).toMatchObject([
    { file: "migrations/1_t.sql", line: 1, code: "42703" },
    { file: "migrations/1_t.sql", line: 3, code: "42P01" },
  ]);
});

test("a wrong command line exits with 2, and shells get completions", async () => {
  const workspace = new Workspace();
  expect((await workspace.run(["serve", "--prot", "1"])).code).toBe(2);
  expect((await workspace.run(["completions", "bash"])).stdout).toContain(
    "--keep-going",
  );
});
