import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import { connect } from "../wire/client.js";
import { send, test } from "./bookshop.js";

const STRICT = { prefer: "handling=strict, max-affected=1" };

test.for<[string, Record<string, string>, unknown, number, string]>([
  ["POST rpc/nothing", {}, {}, 404, "PGRST202"],
  ["POST rpc/describe", {}, { id: 1 }, 300, "PGRST203"],
  ["POST rpc/add", {}, { a: "x" }, 400, "22P02"],
  ["PATCH rpc/add", {}, { a: 1 }, 405, "PGRST101"],
  ["rpc/add_shelf?id=5", {}, undefined, 405, "25006"],
  ["POST rpc/clear_numbers", {}, {}, 400, "21000"],
  ["POST rpc/discount", STRICT, { amount: 1 }, 400, "PGRST124"],
  ["POST rpc/add", STRICT, { a: 1 }, 400, "PGRST128"],
  ["POST rpc/respond", {}, { status: "soon", headers: "" }, 500, "PGRST112"],
  [
    "POST rpc/respond",
    {},
    { status: "", headers: '{"a": 1}' },
    500,
    "PGRST111",
  ],
  [
    "POST rpc/respond",
    {},
    { status: "", headers: '[{"a": "1\\r\\nb: 2"}]' },
    500,
    "PGRST111",
  ],
])(
  "refuses %s",
  async ([request, headers, body, status, code], { sandbox }) => {
    expect(await send(sandbox, request, headers, body)).toMatchObject({
      status,
      body: { code },
    });
  },
);

test("a call with the wrong names is told the right ones", async ({
  sandbox,
}) => {
  expect((await send(sandbox, "rpc/add?a=1&c=2")).body).toEqual({
    code: "PGRST202",
    message: "Could not find the function public.add(a, c) in the schema cache",
    details:
      "Searched for the function public.add with parameters a, c, but no matches were found in the schema cache.",
    hint: "Perhaps you meant to call the function public.add(a, b)",
  });
});

test.for<[string, unknown, unknown]>([
  ["POST rpc/add", { a: 1, b: 2 }, 3],
  ["POST rpc/add", { a: 1 }, 11],
  ["POST rpc/add", { a: null }, null],
  ["rpc/add?b=5&a=2", undefined, 7],
  ["POST rpc/describe", { id: 1, loud: true }, "pair"],
  ["POST rpc/total", { amounts: [1, 2.5] }, 3.5],
  ["rpc/total?amounts=1&amounts=2", undefined, 3],
  ["POST rpc/echo", { any: ["thing"] }, { any: ["thing"] }],
  ["POST rpc/shout", { "": "a" }, '{"":"A"}'],
  ["rpc/count_to?last=3", undefined, [1, 2, 3]],
  ["rpc/count_to?last=20&offset=1", undefined, [2, 3, 4, 5, 6, 7, 8, 9]],
  ["rpc/split?amount=7", undefined, { half: 3, rest: 1 }],
  ["rpc/sales?copies=gt.1", undefined, [{ binding: "paper", copies: 2 }]],
  [
    "rpc/books_under?most=300&in_print=is.true&select=caption,authors(name)",
    undefined,
    [{ caption: "River songs at 250.00", authors: { name: "Asha" } }],
  ],
  [
    "POST rpc/books_under?select=id&order=id.desc&limit=2",
    { most: 300 },
    [{ id: 4 }, { id: 2 }],
  ],
])("%s with %j", async ([request, body, result], { sandbox }) => {
  expect((await send(sandbox, request, {}, body)).body).toEqual(result);
});

test("text goes to an unnamed parameter", async ({ sandbox }) => {
  expect(
    (
      await send(
        sandbox,
        "POST rpc/shout",
        { "content-type": "text/plain" },
        "hi",
      )
    ).body,
  ).toBe("HI");
});

test("a domain named after a media type is sent as it is", async ({
  sandbox,
}) => {
  expect(
    await send(sandbox, "rpc/banner", { accept: "text/html" }),
  ).toMatchObject({
    text: "<h1>Books</h1>",
    headers: { "content-type": "text/html" },
  });
  expect((await send(sandbox, "rpc/banner")).body).toBe("<h1>Books</h1>");
});

test("a function that is counted runs once", async ({ sandbox }) => {
  const request = "POST rpc/discount?select=price&order=price&limit=1";
  expect(
    await send(sandbox, request, { prefer: "count=exact" }, { amount: 50 }),
  ).toMatchObject({
    status: 206,
    headers: { "content-range": "0-0/2" },
    body: [{ price: 200 }],
  });
  expect(await sandbox.sql("select max(price)::int from books")).toEqual([
    { max: 350 },
  ]);
});

test("SQL reads the request", async ({ sandbox }) => {
  const { body } = await send(sandbox, "rpc/about_request", {
    "X-Shop": 'a"b',
    cookie: "x=1; basket=42",
  });
  expect(body).toEqual({
    role: "anon",
    claimed: "anon",
    method: "GET",
    path: "/rpc/about_request",
    shop: 'a"b',
    basket: "42",
  });
});

test("SQL sets the status and headers, for that request alone", async ({
  sandbox,
}) => {
  const body = { status: "202", headers: '[{"Cache-Control": "no-store"}]' };
  expect(await send(sandbox, "POST rpc/respond", {}, body)).toMatchObject({
    status: 202,
    headers: { "cache-control": "no-store" },
  });
  expect((await send(sandbox, "books")).status).toBe(200);
});

test.for([
  ["P0001", 400],
  ["P0002", 500],
  ["PT402", 402],
  ["42501", 401],
  ["53100", 503],
] as const)(
  "raising %s undoes the call and gives %i",
  async ([code, status], { sandbox }) => {
    expect(
      await send(
        sandbox,
        "POST rpc/fail",
        {},
        { code, message: "No", detail: "Why" },
      ),
    ).toMatchObject({
      status,
      body: { code, message: "No", details: "Why", hint: "Try again" },
    });
    expect(await sandbox.sql("select * from shelves where id = 99")).toEqual(
      [],
    );
  },
);

test("raising PGRST gives a whole response", async ({ sandbox }) => {
  const raise = (detail: string) =>
    send(
      sandbox,
      "POST rpc/fail",
      {},
      { code: "PGRST", message: '{"code": "SLOW", "message": "Wait"}', detail },
    );
  expect(
    await raise('{"status": 429, "headers": {"Retry-After": "5"}}'),
  ).toMatchObject({
    status: 429,
    headers: { "retry-after": "5" },
    body: { code: "SLOW", message: "Wait", details: null, hint: null },
  });
  expect(await raise("later")).toMatchObject({
    status: 500,
    body: { code: "PGRST121" },
  });
});

inEachGeneration(test, (test) => {
  test("supabase-js calls by POST, GET and HEAD", async ({ sandbox }) => {
    const client = sandbox.anon();
    expect(await client.rpc("add_shelf", { id: 7 })).toMatchObject({
      status: 204,
      error: null,
    });
    expect((await client.rpc("add", { a: 4 }, { get: true })).data).toBe(14);
    expect(
      (
        await client.rpc(
          "books_under",
          { most: 100 },
          { head: true, count: "exact" },
        )
      ).count,
    ).toBe(2);
  });
});

test("a request's settings hide those of its role, and come back on RESET", async ({
  sandbox,
}) => {
  const admin = await connect(
    sandbox.dbUrl.replace("//postgres:", "//supabase_admin:"),
  );
  await admin.query("alter role authenticator set request.method = 'stored'");
  await sandbox.sql(`
    create function methods() returns text[] language plpgsql as $$
    declare seen text[] := array[current_setting('request.method')];
    begin
      seen := seen || set_config('request.method', 'changed', true);
      reset request.method;
      return seen || current_setting('request.method');
    end $$`);
  expect((await send(sandbox, "POST rpc/methods")).body).toEqual([
    "POST",
    "changed",
    "POST",
  ]);
});
