import { setTimeout } from "node:timers/promises";
import { RaceError, type Backend } from "supabase-emulator";
import { expect } from "vitest";
import { testOn } from "../harness/index.js";

const booking = (name: string, lock: string) => `
create function ${name}(wanted integer) returns boolean language plpgsql as $$
begin
  ${lock}
  if exists (select from bookings where room = wanted) then
    return false;
  end if;
  insert into bookings values (wanted);
  return true;
end $$;`;

const test = testOn({
  "migrations/1_rooms.sql": [
    "create table rooms as select 1 as id; create table bookings (room integer);",
    booking("book", ""),
    booking("book_by_row", "perform from rooms where id = wanted for update;"),
    booking("book_by_key", "perform pg_advisory_xact_lock(wanted);"),
  ].join(""),
});

const call = (name: string) => (copy: Backend) =>
  copy.anon().rpc(name, { wanted: 1 });

async function isBookedOnce(copy: Backend) {
  const count = (await copy.sql("table bookings")).length;
  if (count !== 1) throw new Error(`${count} bookings`);
}

test("a race finds a double booking, and shows the same order each time", async ({
  sandbox,
  emulator,
}) => {
  const run = () =>
    sandbox.race([call("book"), call("book")], isBookedOnce).catch((it) => it);
  const error = await run();
  expect(error).toBeInstanceOf(RaceError);
  expect(error.message).toMatchInlineSnapshot(`
    "This order of statements breaks the check:

         Call 1                  Call 2
      1  SELECT public.bookings                          book() migrations/1_rooms.sql:5
      2                          SELECT public.bookings  book() migrations/1_rooms.sql:5
      3                          INSERT public.bookings  book() migrations/1_rooms.sql:8
      4                          COMMIT
      5  INSERT public.bookings                          book() migrations/1_rooms.sql:8
      6  COMMIT

    2 bookings"
  `);
  expect((await run()).message).toBe(error.message);
  expect(await sandbox.sql("table bookings")).toEqual([]);
  expect(await emulator.control("GET", "/sandboxes")).toHaveLength(1);
  expect(await emulator.control("GET", "/snapshots")).toEqual([]);
});

test.for(["book_by_row", "book_by_key"])(
  "a race passes %s, which locks",
  async (name, { sandbox }) => {
    const result = await sandbox.race([call(name), call(name)], isBookedOnce);
    expect(result).toEqual({ orders: expect.any(Number), exhaustive: true });
    expect(result.orders).toBeGreaterThan(2);
  },
);

test("a race of three says when its bound cut it short", async ({
  sandbox,
}) => {
  const calls = Array(3).fill(call("book_by_row"));
  expect(
    await sandbox.race(calls, isBookedOnce, { maxOrders: 4, seed: 7 }),
  ).toEqual({ orders: 4, exhaustive: false });
});

test("a race finds an update that is lost between two requests", async ({
  sandbox,
}) => {
  const add = async (copy: Backend) => {
    const rooms = copy.anon().from("rooms");
    const { data } = await rooms.select().single();
    await copy
      .anon()
      .from("rooms")
      .update({ id: data.id + 1 })
      .gt("id", 0);
    return data.id;
  };
  const race = sandbox.race([add, add], (_, [a, b]) => a !== b);
  await expect(race).rejects.toMatchObject({ results: [1, 1] });
});

test("a stable function is a step, so a race finds what it reads half done", async ({
  sandbox,
}) => {
  await sandbox.sql(`create function taken() returns bigint
    language sql stable return (select count(*) from bookings)`);
  const move = async (copy: Backend) => {
    await copy.sql("insert into bookings values (1)");
    await copy.sql("delete from bookings");
  };
  const count = async (copy: Backend) => (await copy.anon().rpc("taken")).data;
  await expect(
    sandbox.race([move, count], (_, [, seen]) => seen === 0),
  ).rejects.toThrow(/ 3 +SELECT public\.taken\(\)\n/);
});

test("waiting for a turn does not time a statement out", async ({
  sandbox,
}) => {
  await sandbox.sql("alter role anon set statement_timeout = '500ms'");
  const late = async (copy: Backend) => {
    await setTimeout(550);
    return call("book")(copy);
  };
  await expect(
    sandbox.race([call("book"), late], isBookedOnce, { maxOrders: 3 }),
  ).rejects.toThrow("2 bookings");
});

test("a call that goes to another backend is an error, not a pass", async ({
  sandbox,
}) => {
  const astray = () => call("book")(sandbox);
  await expect(
    sandbox.race([call("book"), astray], () => true),
  ).rejects.toThrow("Call 2 of the race ran no statement");
});
