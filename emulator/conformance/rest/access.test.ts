import { expect } from "vitest";
import { signToken } from "../harness/index.js";
import { configure, send, test } from "./bookshop.js";

test.for([
  ["one part", "abc", 401, "PGRST301"],
  [
    "another secret",
    signToken({ role: "service_role" }, "x".repeat(32)),
    401,
    "PGRST301",
  ],
  ["a past expiry", signToken({ role: "anon", exp: 1 }), 401, "PGRST303"],
  ["a future start", signToken({ role: "anon", nbf: 1e11 }), 401, "PGRST303"],
  [
    "an expiry in words",
    signToken({ role: "anon", exp: "never" }),
    401,
    "PGRST303",
  ],
  ["an unknown role", signToken({ role: "ghost" }), 401, "22023"],
  [
    "a role that the API may not take",
    signToken({ role: "postgres" }),
    403,
    "42501",
  ],
] as const)(
  "refuses a token with %s",
  async ([, token, status, code], { sandbox }) => {
    expect(
      await send(sandbox, "books", { authorization: `Bearer ${token}` }),
    ).toMatchObject({ status, body: { code } });
  },
);

test("a token expires by the sandbox's clock", async ({ sandbox }) => {
  const { access_token } = await sandbox.session(await sandbox.createUser());
  const read = () =>
    send(sandbox, "books", { authorization: `Bearer ${access_token}` });
  expect((await read()).status).toBe(200);
  await sandbox.advanceClock(3700);
  expect((await read()).body).toMatchObject({ message: "JWT expired" });
});

test("a missing grant is 401 for anon and 403 for a user", async ({
  sandbox,
}) => {
  const user = await sandbox.as(await sandbox.createUser());
  const refused = {
    code: "42501",
    message: "permission denied for table takings",
  };
  expect(await sandbox.anon().from("takings").select("id")).toMatchObject({
    status: 401,
    error: refused,
  });
  expect(await user.from("takings").select()).toMatchObject({
    status: 403,
    error: refused,
  });
  expect((await user.from("takings").select("day")).data).toEqual([
    { day: "2024-01-01" },
  ]);
  expect(
    (await user.from("takings").insert({ id: 2, total: 1 }).select("id")).data,
  ).toEqual([{ id: 2 }]);
});

test("row security holds at every level", async ({ sandbox }) => {
  const owner = await sandbox.as(await sandbox.createUser());
  await owner
    .from("reviews")
    .insert({ book_id: 3, body: "Mine" })
    .throwOnError();
  const select = "name,books!inner(reviews!inner(body))";
  const published = {
    name: "Asha",
    books: [{ reviews: [{ body: "Lovely" }] }],
  };
  expect(
    await sandbox.anon().from("authors").select(select, { count: "exact" }),
  ).toMatchObject({ data: [published], count: 1 });
  expect((await owner.from("authors").select(select).order("id")).data).toEqual(
    [published, { name: "Bilal", books: [{ reviews: [{ body: "Mine" }] }] }],
  );
  expect((await sandbox.admin().from("reviews").select()).data).toHaveLength(4);
});

test("writes skip hidden rows, and the log says why", async ({ sandbox }) => {
  const user = await sandbox.as(await sandbox.createUser());
  const lastNotes = async () => (await sandbox.requests())[0]?.notes.join("\n");
  expect(
    await user.from("reviews").delete().eq("id", 2).select(),
  ).toMatchObject({ status: 200, data: [] });
  expect(await lastNotes()).toContain("write own");
  expect(
    (await sandbox.anon().from("reviews").select().eq("id", 2)).data,
  ).toEqual([]);
  expect(await lastNotes()).toContain("read published or own");
  await sandbox.anon().from("reviews").select().eq("id", 99);
  expect(await lastNotes()).toBe("");
  expect(
    await user.from("reviews").insert({ book_id: 1, owner: null }),
  ).toMatchObject({ status: 403, error: { code: "42501" } });
  expect(await lastNotes()).toContain("1_tables.sql");
  expect(
    await user.from("reviews").upsert({ id: 2, book_id: 1 }),
  ).toMatchObject({ status: 403 });
});

test("a pre-request function can refuse", async ({ sandbox }) => {
  await sandbox.sql(`create function closed() returns void language plpgsql
    as $$ begin raise sqlstate 'PT423' using message = 'Closed'; end $$`);
  await configure(sandbox, "db_pre_request", "public.closed");
  expect(await send(sandbox, "books")).toMatchObject({
    status: 423,
    body: { message: "Closed" },
  });
});
