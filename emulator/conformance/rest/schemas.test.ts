import { expect } from "vitest";
import { configure, send, test } from "./bookshop.js";

test("only exposed schemas are served", async ({ sandbox }) => {
  expect(
    await sandbox.admin().schema("auth").from("users").select(),
  ).toMatchObject({
    status: 406,
    error: {
      code: "PGRST106",
      hint: "Only the following schemas are exposed: public, archive",
    },
  });
  const archived = () => sandbox.anon().schema("archive").from("books");
  await archived().insert({ id: 2, title: "Lost" }).throwOnError();
  expect((await archived().select("title").order("id")).data).toEqual([
    { title: "Out of print" },
    { title: "Lost" },
  ]);
});

test("role settings override config.toml", async ({ sandbox }) => {
  await configure(sandbox, "db_max_rows", "2");
  expect((await send(sandbox, "numbers")).body).toHaveLength(2);
  await configure(sandbox, "db_schemas", "archive");
  expect((await send(sandbox, "books")).body).toEqual([
    { id: 1, title: "Out of print" },
  ]);
});

test("a schema change shows at once, in its own sandbox only", async ({
  sandbox,
  emulator,
}) => {
  const other = await emulator.createSandbox();
  const path = "shelves?id=eq.1";
  await send(sandbox, path);
  await sandbox.sql("alter table shelves add width int default 80");
  expect((await send(sandbox, path)).body).toEqual([
    { id: 1, label: "Window", width: 80 },
  ]);
  expect((await send(other, path)).body).toEqual([{ id: 1, label: "Window" }]);
  await other.delete();
});

test.for([
  ["books", "OPTIONS,GET,HEAD,POST,PUT,PATCH,DELETE"],
  ["rpc/add?a=1", "OPTIONS,GET,HEAD,POST"],
  ["rpc/clear_numbers", "OPTIONS,POST"],
] as const)("OPTIONS %s", async ([path, allow], { sandbox }) => {
  expect((await send(sandbox, `OPTIONS ${path}`)).headers.allow).toBe(allow);
});

test("the root describes what the caller may use", async ({ sandbox }) => {
  const { body } = await send(sandbox, "");
  expect(body).toMatchObject({
    swagger: "2.0",
    paths: {
      "/books": {
        get: {
          summary: "What we sell",
          description: "One row for each edition.",
        },
      },
      "/rpc/add": {
        get: {
          parameters: [
            { name: "a", required: true },
            { name: "b", required: false },
          ],
        },
      },
    },
    definitions: {
      books: {
        required: ["id", "title", "price"],
        properties: {
          price: { type: "number", default: 100 },
          binding: { enum: ["paper", "cloth"] },
          author_id: {
            description: expect.stringContaining(
              "<fk table='authors' column='id'/>",
            ),
          },
        },
      },
    },
  });
  expect(body).not.toHaveProperty("definitions.takings");
});

test("explain() is refused until db_plan_enabled is set", async ({
  sandbox,
}) => {
  const book = () => sandbox.admin().from("books").select().eq("id", 1);
  expect(await book().explain()).toMatchObject({
    status: 406,
    error: { code: "PGRST107" },
  });
  await configure(sandbox, "db_plan_enabled", "true");
  expect((await book().explain()).data).toContain("using books_pkey on books");
  expect(
    (await book().explain({ analyze: true, format: "json" })).data,
  ).toMatchObject([{ Plan: { "Actual Rows": 1 } }]);

  const accept =
    'application/vnd.pgrst.plan; for="text/csv"; options=wal|analyze|other';
  expect(
    (await send(sandbox, "books", { accept })).headers["content-type"],
  ).toBe(
    'application/vnd.pgrst.plan+text; for="text/csv"; options=analyze|wal; charset=utf-8',
  );
  const unknown = { accept: 'application/vnd.pgrst.plan; for="image/png"' };
  expect((await send(sandbox, "books", unknown)).status).toBe(406);
});

test("explain() of a write changes rows only with analyze", async ({
  sandbox,
}) => {
  await configure(sandbox, "db_plan_enabled", "true");
  const books = () => sandbox.admin().from("books");
  const retitled = async (analyze: boolean) => {
    const plan = await books()
      .update({ title: "Planned" })
      .eq("id", 1)
      .explain({ analyze });
    expect(plan).toMatchObject({
      status: 200,
      data: expect.stringContaining("Update on books"),
    });
    return (await books().select("id").eq("title", "Planned")).data;
  };
  expect(await retitled(false)).toEqual([]);
  expect(await retitled(true)).toEqual([{ id: 1 }]);
});
