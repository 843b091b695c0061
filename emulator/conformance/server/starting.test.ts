import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Workspace } from "../harness/index.js";

const table = { "migrations/1_t.sql": "create table t (n int);" };
const serve = ["serve", "--port", "0", "--data", "data"];

describe("bad input", () => {
  test("a failing migration stops the start, and changes no stored data", async () => {
    const workspace = new Workspace(table);
    await workspace.run([
      "sql",
      "--data",
      "data",
      "-c",
      "insert into t values (1)",
    ]);
    workspace.writeProject({
      "migrations/2_fine.sql": "update t set n = 2;",
      "migrations/3_bad.sql":
        "delete from t;\n\nalter table nowhere add a int;",
    });
    const { code, stderr } = await workspace.run(serve);
    expect(code).toBe(1);
    expect(stderr).toContain(
      'migrations/3_bad.sql:3: relation "nowhere" does not exist (42P01)',
    );
    expect(stderr).toContain("alter table nowhere add a int");

    workspace.writeProject({
      "migrations/2_fine.sql": "",
      "migrations/3_bad.sql": "",
    });
    expect(await (await workspace.serve()).sql("table t")).toEqual([{ n: 1 }]);
  });

  test("a failing seed leaves nothing behind", async () => {
    const workspace = new Workspace({
      ...table,
      "seed.sql": "insert into t values (1);\ninsert into t values ('x');",
    });
    expect((await workspace.run(serve)).stderr).toContain("seed.sql:2:");
    workspace.writeProject({ "seed.sql": "insert into t values (3);" });
    expect(await (await workspace.serve()).sql("table t")).toEqual([{ n: 3 }]);
  });

  test("--keep-going skips and lists what fails", async () => {
    const workspace = new Workspace({
      "migrations/1_t.sql": "nonsense;\ncreate table t (n int);",
    });
    const server = await workspace.serve({ args: ["--keep-going"] });
    expect(await server.sql("table t")).toEqual([]);
    await expect.poll(server.output).toContain("skipped migrations/1_t.sql:1:");
  });

  test.each([
    ["config.toml", "[api]\nport = = 1", "config.toml:2:"],
    ["config.toml", '[api]\nport = "many"', "api.port must be a whole number"],
    ["config.toml", '[auth]\njwt_secret = "short"', "at least 16 characters"],
    [
      "config.toml",
      '[auth]\nsigning_keys_path = "none.json"',
      "does not exist",
    ],
    ["emulator.toml", "bcrypt_cost = 99", "bcrypt_cost must be from 4 to 16"],
    ["users.toml", "[[user]]\nemail = 1", "users.toml:2:"],
  ])("%s with %j gets one line", async (file, text, message) => {
    const { code, stderr } = await new Workspace({ [file]: text }).run(serve);
    expect(code).toBe(1);
    expect(stderr.trim().split("\n")).toEqual([
      expect.stringContaining(message),
    ]);
  });

  test.each(["--port", "--db-port", "--mail-port"])(
    "a taken port names %s",
    async (flag) => {
      const taken = createServer();
      await new Promise<void>((ready) => taken.listen(0, "127.0.0.1", ready));
      onTestFinished(() => void taken.close());
      const { port } = taken.address() as AddressInfo;
      const ports = ["--port", "--db-port", "--mail-port"].flatMap((name) => [
        name,
        name === flag ? `${port}` : "0",
      ]);
      const { code, stderr } = await new Workspace(table).run([
        "serve",
        ...ports,
      ]);
      expect(code).toBe(1);
      expect(stderr).toMatch(
        RegExp(
          `^error: Port ${port} is already in use.*: stop what is listening on it, or choose another with ${flag}.\n$`,
        ),
      );
    },
  );

  test.each([
    [["--project", "none"], "none is not a folder"],
    [["--site", "none"], "has no index.html"],
    [["--fixture", "none.sqlite"], "Cannot read none.sqlite"],
    [["--fixture", "supabase/migrations/1_t.sql"], "1_t.sql"],
  ])("%j is refused", async (flags, message) => {
    const { code, stderr } = await new Workspace(table).run([
      ...serve,
      ...flags,
    ]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  });

  test("the demo is not loaded into another project's data", async () => {
    const workspace = new Workspace(table);
    await workspace.run(["reset", "--data", "data"]);
    const elsewhere = new Workspace().serve({
      data: join(workspace.path, "data"),
    });
    await expect(elsewhere).rejects.toThrow("another project's data");
  });

  test("a folder with someone's own files/ is not taken for data", async () => {
    const workspace = new Workspace(table);
    workspace.write({ "data/files/mine": "" });
    await expect(workspace.serve()).rejects.toThrow(
      "a files/ folder and no database",
    );
  });

  test("a second server on the same data is refused", async () => {
    const workspace = new Workspace(table);
    const first = await workspace.serve();
    const { code, stderr } = await workspace.run(serve);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`process ${first.process.pid}`),
    ]);
  });
});

describe("restarting", () => {
  test.each(["SIGTERM", "SIGINT", "SIGKILL"] as const)(
    "keeps users, sessions, rows and files after %s",
    async (signal) => {
      const workspace = new Workspace({
        ...table,
        "seed.sql": "insert into t values (1)",
        "config.toml": "[storage.buckets.b]",
      });
      const first = await workspace.serve();
      const login = { email: "ada@example.com", password: "ada-password" };
      const { data } = await first.anon().auth.signUp(login);
      await first.admin().storage.from("b").upload("a.txt", "kept");
      await first.sql("insert into t values (2)");
      expect(await first.stop(signal)).toBe(signal === "SIGKILL" ? null : 0);

      workspace.writeProject({
        "migrations/2_more.sql": "alter table t add m int default 7",
      });
      const second = await workspace.serve();
      expect(
        (await second.anon().auth.signInWithPassword(login)).error,
      ).toBeNull();
      expect(
        (await second.anon().auth.refreshSession(data.session!)).error,
      ).toBeNull();
      expect(await second.sql("table t")).toEqual([
        { n: 1, m: 7 },
        { n: 2, m: 7 },
      ]);
      expect(
        await (
          await second.admin().storage.from("b").download("a.txt")
        ).data?.text(),
      ).toBe("kept");
    },
  );

  test("frees the bytes of removed files", async () => {
    const workspace = new Workspace({ "config.toml": "[storage.buckets.b]" });
    const first = await workspace.serve();
    const bucket = first.admin().storage.from("b");
    await Promise.all([bucket.upload("a", "a"), bucket.upload("b", "b")]);
    await bucket.remove(["a"]);
    await first.stop();
    await workspace.serve();
    expect(readdirSync(join(workspace.path, "data/files"))).toHaveLength(1);
  });
});

describe("the project folder", () => {
  test("is found from below, is not written to, and its data is ignored by git", async () => {
    const workspace = new Workspace(table);
    workspace.write({ "web/a.txt": "" });
    const server = await workspace.serve({
      cwd: join(workspace.path, "web"),
      data: undefined,
    });
    expect(await server.sql("table t")).toEqual([]);
    expect(existsSync(join(workspace.path, "web/.emulator"))).toBe(false);
    await workspace.run(["reset"]);
    expect(
      readFileSync(join(workspace.path, ".emulator/.gitignore"), "utf8"),
    ).toBe("*\n");
    expect(readdirSync(join(workspace.path, "supabase"))).toEqual([
      "migrations",
    ]);
  });

  test("loads in order: roles, migrations, users, seeds, rows", async () => {
    const server = await new Workspace({
      "config.toml":
        '[db.seed]\nsql_paths = ["./seeds/z.sql", "./seeds/*.sql"]',
      "roles.sql": "create role auditor;",
      "migrations/1_t.sql":
        "create table t (step text); grant select on t to auditor; set search_path = '';",
      "migrations/2_u.sql": "insert into t values ('migration');",
      "migrations/notes.sql": "nonsense",
      "users.toml":
        '[[user]]\nemail = "ada@example.com"\npassword = "ada-password"',
      "seeds/a.sql": "insert into t values ('a');",
      "seeds/z.sql": "insert into t select email from auth.users;",
      "rows/t.csv": "step\nrows\n",
    }).serve();
    expect((await server.sql("table t")).map(({ step }) => step)).toEqual([
      "migration",
      "ada@example.com",
      "a",
      "rows",
    ]);
    expect(
      await server.sql(
        "select version, name from supabase_migrations.schema_migrations order by 1",
      ),
    ).toEqual([
      { version: "1", name: "t" },
      { version: "2", name: "u" },
    ]);
    await expect.poll(server.output).toContain("migrations/notes.sql: skipped");
  });

  test("uses schemas/ where there are no migrations", async () => {
    const server = await new Workspace({
      "schemas/t.sql": "create table t (n int)",
    }).serve();
    expect((await server.anon().from("t").select()).data).toEqual([]);
  });

  test("auto_expose_new_tables = false withdraws the default grants", async () => {
    const server = await new Workspace({
      ...table,
      "config.toml": "[api]\nauto_expose_new_tables = false",
    }).serve();
    expect((await server.anon().from("t").select()).error?.code).toBe("42501");
  });

  test("is the demo in an empty directory", async () => {
    const server = await new Workspace().serve();
    expect(server.status.site_url).toBe(server.apiUrl);
    expect((await fetch(server.apiUrl)).headers.get("content-type")).toContain(
      "text/html",
    );
    expect(
      (await server.anon().from("testimonials").select()).data!.length,
    ).toBeGreaterThan(3);
  });
});
