import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import { configure, REPRESENTATION, send, SINGLE, test } from "./bookshop.js";

const STRICT = { prefer: "handling=strict, max-affected=1" };
const CSV = { "content-type": "text/csv" };

test.for<[string, string, Record<string, string>, unknown, number, string]>([
  ["broken JSON", "POST books", {}, "{", 400, "PGRST102"],
  [
    "broken JSON with columns",
    "POST books?columns=title",
    {},
    "{",
    400,
    "22P02",
  ],
  ["an empty body", "POST books", {}, "", 400, "PGRST102"],
  [
    "rows with different keys",
    "POST books",
    {},
    [{ title: "a" }, { price: 1 }],
    400,
    "PGRST102",
  ],
  ["ragged CSV", "POST books", CSV, "title,price\na", 400, "PGRST102"],
  [
    "another content type",
    "POST books",
    { "content-type": "text/plain" },
    "a",
    400,
    "PGRST102",
  ],
  ["an unknown column", "POST books", {}, { isbn: 1 }, 400, "PGRST204"],
  [
    "a bad value in a later row",
    "POST books",
    {},
    [
      { title: "a", price: 1 },
      { title: "b", price: "x" },
    ],
    400,
    "22P02",
  ],
  [
    "a failed check in a later row",
    "POST books",
    {},
    [{ title: "a" }, { title: "" }],
    400,
    "23514",
  ],
  ["a missing value", "POST books", {}, {}, 400, "23502"],
  ["a taken key", "POST books", {}, { id: 1, title: "a" }, 409, "23505"],
  [
    "an unknown parent",
    "POST books",
    {},
    { title: "a", author_id: 9 },
    409,
    "23503",
  ],
  [
    "a conflict on no key",
    "POST books?on_conflict=title",
    { prefer: "resolution=merge-duplicates" },
    { title: "a" },
    400,
    "42P10",
  ],
  ["an update of everything", "PATCH books", {}, { price: 1 }, 400, "21000"],
  ["a delete of everything", "DELETE books", {}, undefined, 400, "21000"],
  [
    "several rows for single()",
    "PATCH books?id=gt.1",
    SINGLE,
    { price: 1 },
    406,
    "PGRST116",
  ],
  [
    "more than max-affected",
    "DELETE books?id=gt.1",
    STRICT,
    undefined,
    400,
    "PGRST124",
  ],
  [
    "an unknown strict preference",
    "DELETE books?id=eq.1",
    { prefer: "handling=strict, quickly" },
    undefined,
    400,
    "PGRST122",
  ],
  [
    "a bad select after the write",
    "DELETE books?id=eq.1&select=isbn",
    REPRESENTATION,
    undefined,
    400,
    "42703",
  ],
  [
    "PUT by another column",
    "PUT books?title=eq.a",
    {},
    { id: 1, title: "a" },
    405,
    "PGRST105",
  ],
  [
    "PUT of another key",
    "PUT books?id=eq.1",
    {},
    { id: 2, title: "a" },
    400,
    "PGRST115",
  ],
  [
    "PUT with a limit",
    "PUT books?id=eq.1&limit=1",
    {},
    { id: 1, title: "a" },
    400,
    "PGRST114",
  ],
])(
  "refuses %s and changes nothing",
  async ([, request, headers, body, status, code], { sandbox }) => {
    const before = await sandbox.sql("select * from books order by id");
    expect(await send(sandbox, request, headers, body)).toMatchObject({
      status,
      body: { code },
    });
    expect(await sandbox.sql("select * from books order by id")).toEqual(
      before,
    );
  },
);

test("an insert returns nothing, a location or the rows", async ({
  sandbox,
}) => {
  const insert = (prefer: string) =>
    send(
      sandbox,
      "POST books?select=price,authors(name)",
      { prefer },
      { title: "New", author_id: 3 },
    );
  expect(await insert("count=exact")).toMatchObject({
    status: 201,
    text: "",
    headers: { "content-range": "*/1" },
  });
  expect((await insert("return=headers-only")).headers.location).toBe(
    "/books?id=eq.6",
  );
  expect(await insert("return=representation")).toMatchObject({
    body: [{ price: 100, authors: { name: "Chitra" } }],
    headers: { "preference-applied": "return=representation" },
  });
});

test("JSON becomes each column's type, with its digits", async ({
  sandbox,
}) => {
  const book = {
    title: "7",
    keywords: ["a,b"],
    ages: "[1,3)",
    details: { n: [1] },
    binding: "cloth",
  };
  expect(
    (await send(sandbox, "POST books", REPRESENTATION, { ...book, title: 7 }))
      .body,
  ).toMatchObject([book]);
  const exact = '{"id":9007199254740995,"amount":0.10000000000000000001}';
  expect(
    (
      await send(
        sandbox,
        "POST readings?select=id,amount",
        REPRESENTATION,
        exact,
      )
    ).text,
  ).toBe(`[${exact}]`);
});

test("columns fixes the list, and an absent key is null unless told", async ({
  sandbox,
}) => {
  const rows = [{ title: "a", price: 5, isbn: 1 }, { title: "b" }];
  const insert = (prefer: string) =>
    send(
      sandbox,
      "POST books?columns=title,price&select=price",
      { prefer },
      rows,
    );
  expect((await insert("missing=null")).body).toMatchObject({ code: "23502" });
  expect((await insert("missing=default, return=representation")).body).toEqual(
    [{ price: 5 }, { price: 100 }],
  );
});

test("CSV, forms, empty lists and empty objects", async ({ sandbox }) => {
  const insert = async (headers: object, body: string) =>
    (
      await send(
        sandbox,
        "POST books?select=title,author_id",
        { ...REPRESENTATION, ...headers },
        body,
      )
    ).body;
  expect(await insert(CSV, 'title,author_id\n"a, ""b""",NULL')).toEqual([
    { title: 'a, "b"', author_id: null },
  ]);
  const form = { "content-type": "application/x-www-form-urlencoded" };
  expect(await insert(form, "title=a+b&author_id=2")).toEqual([
    { title: "a b", author_id: 2 },
  ]);
  expect(await insert({}, "[]")).toEqual([]);
  expect(
    await send(sandbox, "PATCH books?id=eq.1", REPRESENTATION, {}),
  ).toMatchObject({ status: 200, body: [] });
});

test("an upsert is 201 only if it inserts", async ({ sandbox }) => {
  const upsert = (resolution: string, ...names: string[]) =>
    send(
      sandbox,
      "POST authors?on_conflict=name&select=name",
      { prefer: `resolution=${resolution}-duplicates, return=representation` },
      names.map((name) => ({ name })),
    );
  expect(await upsert("merge", "Asha", "Bilal")).toMatchObject({
    status: 200,
    body: [{ name: "Asha" }, { name: "Bilal" }],
  });
  expect(await upsert("merge", "Asha", "Dev")).toMatchObject({
    status: 201,
    body: [{ name: "Asha" }, { name: "Dev" }],
  });
  expect(await upsert("ignore", "Asha", "Esha")).toMatchObject({
    status: 201,
    body: [{ name: "Esha" }],
  });
});

test("PUT inserts, then replaces", async ({ sandbox }) => {
  const put = (label: string) =>
    send(sandbox, "PUT shelves?id=eq.3", REPRESENTATION, { id: 3, label });
  expect(await put("Top")).toMatchObject({ status: 201 });
  expect(await put("Low")).toMatchObject({
    status: 200,
    body: [{ id: 3, label: "Low" }],
  });
});

test("max_rows does not cap a write", async ({ sandbox }) => {
  expect(
    (await send(sandbox, "DELETE numbers?n=gt.0", REPRESENTATION)).body,
  ).toHaveLength(12);
});

test("tx=rollback commits unless the project allows it", async ({
  sandbox,
}) => {
  const remove = (n: number) =>
    send(sandbox, `DELETE numbers?n=eq.${n}`, { prefer: "tx=rollback" });
  await remove(1);
  await configure(sandbox, "db_tx_end", "commit-allow-override");
  expect((await remove(2)).headers["preference-applied"]).toBe("tx=rollback");
  expect(await sandbox.sql("select min(n) from numbers")).toEqual([{ min: 2 }]);
});

inEachGeneration(test, (test) => {
  test("supabase-js inserts, upserts, updates and deletes", async ({
    sandbox,
  }) => {
    const shelves = () => sandbox.anon().from("shelves");
    expect(
      await shelves().insert([
        { id: 3, label: "a" },
        { id: 4, label: "b" },
      ]),
    ).toMatchObject({ status: 201 });
    expect(
      (await shelves().upsert({ id: 3, label: "c" }).select().single()).data,
    ).toEqual({ id: 3, label: "c" });
    expect(
      await shelves().update({ label: "d" }, { count: "exact" }).gt("id", 2),
    ).toMatchObject({ status: 204, count: 2 });
    expect(
      (await shelves().delete().eq("label", "d").select("id").order("id")).data,
    ).toEqual([{ id: 3 }, { id: 4 }]);
  });

  test("supabase-js writes through a view", async ({ sandbox }) => {
    const { data } = await sandbox
      .anon()
      .from("titles")
      .update({ title: "Known" })
      .eq("book", 4)
      .select("title");
    expect(data).toEqual([{ title: "Known" }]);
  });
});
