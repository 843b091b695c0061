import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import { configure, send, SINGLE, test } from "./bookshop.js";

test.for([
  ["books?select=id,", 400, "PGRST100"],
  ["books?select=id::nothing", 400, "42704"],
  ["books?select=price.sum()", 400, "PGRST123"],
  ["books?limit=-1", 416, "PGRST103"],
  ["books/1", 404, "PGRST125"],
  ["PUT ", 405, "PGRST117"],
] as const)("refuses %s", async ([request, status, code], { sandbox }) => {
  expect(await send(sandbox, request)).toMatchObject({
    status,
    body: { code },
  });
});

test("an unknown table gets the nearest name", async ({ sandbox }) => {
  expect(await send(sandbox, "book")).toMatchObject({
    status: 404,
    body: {
      code: "PGRST205",
      message: "Could not find the table 'public.book' in the schema cache",
      hint: "Perhaps you meant the table 'public.books'",
    },
  });
});

test("a quoted name is only ever a name", async ({ sandbox }) => {
  const { body } = await send(sandbox, 'books?select="id from books; --"');
  expect(body).toMatchObject({
    message: "column books.id from books; -- does not exist",
  });
  const odd = await send(
    sandbox,
    'readings?select=odd:"odd \\"name\\", really"',
  );
  expect(odd.body).toEqual([{ odd: "x" }]);
});

test("aliases, casts, JSON paths and computed fields", async ({ sandbox }) => {
  const select =
    "name:title,price::text,details->print->>city,details->prizes->0,p:details->>pages::int,caption";
  expect((await send(sandbox, `books?id=eq.1&select=${select}`)).body).toEqual([
    {
      name: "River songs",
      price: "250.00",
      city: "Pune",
      prizes: "Lotus",
      p: 90,
      caption: "River songs at 250.00",
    },
  ]);
});

test("values are printed as Postgres prints them", async ({ sandbox }) => {
  const path = "readings?select=id,amount,taken_at";
  expect((await send(sandbox, path)).text).toBe(
    '[{"id":9007199254740993,"amount":1.50,"taken_at":"2024-03-09T19:30:00+00:00"}]',
  );
  expect(
    await send(sandbox, path, { prefer: "timezone=Asia/Kolkata" }),
  ).toMatchObject({
    body: [{ taken_at: "2024-03-10T01:00:00+05:30" }],
    headers: { "preference-applied": "timezone=Asia/Kolkata" },
  });
});

test.for([
  ["price.desc", [3, 1, 2, 4]],
  ["author_id.desc,id.desc", [4, 3, 2, 1]],
  ["author_id.desc.nullslast,id", [3, 1, 2, 4]],
  ["binding.nullsfirst,title", [4, 3, 2, 1]],
  ["details->pages", [1, 3, 2, 4]],
] as const)("order=%s", async ([order, ids], { sandbox }) => {
  const { body } = await send(sandbox, `books?select=id&order=${order}`);
  expect(body).toEqual(ids.map((id) => ({ id })));
});

const COUNT = { prefer: "count=exact" };

test.for([
  ["max_rows caps a read", "", {}, 200, "0-7/*"],
  ["max_rows does not cap the count", "limit=100", COUNT, 206, "0-7/12"],
  ["limit and offset", "limit=2&offset=3", {}, 200, "3-4/*"],
  ["the Range header", "", { range: "10-", ...COUNT }, 206, "10-11/12"],
  ["both together", "limit=5", { range: "3-9" }, 200, "3-4/*"],
  ["every row", "n=lt.4", COUNT, 200, "0-2/3"],
  ["no rows", "n=eq.0", COUNT, 200, "*/0"],
  ["limit=0", "limit=0", COUNT, 206, "*/12"],
  ["past the end", "offset=50", {}, 200, "*/*"],
  ["past the end, counted", "offset=50", COUNT, 416, "*/12"],
  [
    "the planner's guess",
    "limit=1",
    { prefer: "count=planned" },
    206,
    "0-0/2550",
  ],
  ["an estimate", "limit=1", { prefer: "count=estimated" }, 206, "0-0/12"],
] as const)(
  "ranges: %s",
  async ([, query, headers, status, range], { sandbox }) => {
    expect(
      await send(sandbox, `numbers?order=n&${query}`, headers),
    ).toMatchObject({
      status,
      headers: { "content-range": range },
    });
  },
);

test("HEAD counts without a body", async ({ sandbox }) => {
  expect(await send(sandbox, "HEAD books", COUNT)).toMatchObject({
    text: "",
    headers: { "content-range": "0-3/4" },
  });
});

test("media types", async ({ sandbox }) => {
  const path = "books?select=title,binding&id=gt.2&order=id";
  const read = (accept: string) => send(sandbox, path, { accept });
  expect((await read("text/csv")).text).toBe(
    'title,binding\n"Salt, sand (and sea)",paper\nAnonymous,',
  );
  expect(
    (await read("application/vnd.pgrst.array+json;nulls=stripped")).body,
  ).toEqual([
    { title: "Salt, sand (and sea)", binding: "paper" },
    { title: "Anonymous" },
  ]);
  expect(
    (await read("text/html, text/csv;q=0.5, */*;q=0.9")).body,
  ).toHaveLength(2);
  expect(await read("text/html")).toMatchObject({
    status: 406,
    body: { code: "PGRST107" },
  });
  expect(await read(SINGLE.accept)).toMatchObject({
    status: 406,
    body: { code: "PGRST116", details: "The result contains 2 rows" },
  });
});

test("aggregates, once switched on", async ({ sandbox }) => {
  await configure(sandbox, "db_aggregates_enabled", "true");
  const read = async (query: string) => (await send(sandbox, query)).body;
  expect(await read("books?select=count(),top:price.max()::int")).toEqual([
    { count: 4, top: 400 },
  ]);
  expect(await read("books?select=binding,price.sum()&order=binding")).toEqual([
    { binding: "paper", sum: 499.5 },
    { binding: "cloth", sum: 250 },
    { binding: null, sum: 10 },
  ]);
  expect(await read("authors?id=eq.1&select=books(price.min())")).toEqual([
    { books: [{ min: 99.5 }] },
  ]);
  expect(
    await read(
      "placements?select=shelf_id,...books(price.sum())&order=shelf_id",
    ),
  ).toEqual([
    { shelf_id: 1, sum: 650 },
    { shelf_id: 2, sum: 250 },
  ]);
  expect(await read("authors?select=...books(price.sum())")).toMatchObject({
    code: "PGRST127",
  });
});

inEachGeneration(test, (test) => {
  test("supabase-js pages, counts and takes one row", async ({ sandbox }) => {
    const books = () => sandbox.anon().from("books");
    expect(
      await books().select("id", { count: "exact" }).order("id").range(1, 2),
    ).toMatchObject({
      data: [{ id: 2 }, { id: 3 }],
      count: 4,
    });
    expect((await books().select("id").eq("id", 1).single()).data).toEqual({
      id: 1,
    });
    expect(await books().select().eq("id", 0).maybeSingle()).toMatchObject({
      data: null,
      error: null,
    });
    expect(
      await books().update({ price: 1 }).eq("id", 0).select().maybeSingle(),
    ).toMatchObject({ data: null, error: null });
  });
});

test("a time zone may be an offset, and a wrong one fails under any handling", async ({
  sandbox,
}) => {
  const read = (prefer: string) =>
    send(sandbox, "readings?select=taken_at", { prefer });
  expect(await read("timezone=-4")).toMatchObject({
    headers: { "preference-applied": "timezone=-4" },
    body: [{ taken_at: "2024-03-09T15:30:00-04:00" }],
  });
  expect((await read("timezone=+05:30")).body).toEqual([
    { taken_at: "2024-03-09T14:00:00-05:30" },
  ]);
  expect(
    await read("handling=lenient, timezone=Invalid/Timezone"),
  ).toMatchObject({
    status: 400,
    body: {
      code: "22023",
      message: 'invalid value for parameter "TimeZone": "Invalid/Timezone"',
    },
  });
});

test("an answer says what it varies by, and errors can be terse", async ({
  sandbox,
}) => {
  expect((await send(sandbox, "books")).headers.vary).toBe(
    "Accept, Prefer, Range",
  );
  await sandbox.sql(
    "alter role authenticator set pgrst.client_error_verbosity = 'minimal'",
  );
  expect((await send(sandbox, "book")).body).toEqual({
    code: "PGRST205",
    message: "Could not find the table 'public.book' in the schema cache",
  });
});
