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
