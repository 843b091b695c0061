import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { connect, value } from "./client.js";

const project = {
  "migrations/1_counter.sql": `
    create table counter (n int not null);
    insert into counter values (0);
    create function add_one() returns int language plpgsql as $$
    declare before int;
    begin
      select n into before from counter for update;
      update counter set n = before + 1 where true;
      return before + 1;
    end $$;
    alter role anon set lock_timeout = '50ms';`,
};

describe.for([
  ["on disk", "data"],
  ["in memory", undefined],
])("%s", ([, data]) => {
  const serve = () => new Workspace(project).serve({ data });

  test("locking calls over the wire and over REST lose no update", async () => {
    const server = await serve();
    const clients = await Promise.all(
      [1, 2, 3, 4].map(() => connect(server.dbUrl)),
    );
    const overWire = clients.map(async (client) => {
      for (let round = 0; round < 25; round++)
        await client.query("select add_one()");
    });
    const api = server.admin();
    const overRest = Array.from({ length: 100 }, () =>
      api.rpc("add_one").throwOnError(),
    );
    await Promise.all([...overWire, ...overRest]);
    expect(await server.sql("select n from counter")).toEqual([{ n: 200 }]);
  });

  test("a transaction that has only read keeps no one waiting", async () => {
    const server = await serve();
    const client = await connect(server.dbUrl);
    await client.query("begin; select n from counter");
    expect((await server.anon().rpc("add_one")).data).toBe(1);
    expect(await value(client, "select n from counter")).toBe(1);
  });

  test("an open write is not seen, and keeps only its own rows waiting", async () => {
    const server = await serve();
    const client = await connect(server.dbUrl);
    await server.anon().from("counter").select().throwOnError();
    await client.query("begin; update counter set n = 7");

    const read = await server.anon().from("counter").select();
    expect(read.data).toEqual([{ n: 0 }]);
    await server.sql("create table beside as select n from counter");
    const { error } = await server.anon().rpc("add_one");
    expect(error).toMatchObject({
      code: "55P03",
      message: "canceling statement due to lock timeout",
    });

    await client.query("commit");
    expect((await server.anon().rpc("add_one")).data).toBe(8);
  });

  test("an idle transaction is rolled back and its client told", async () => {
    const server = await serve();
    const client = await connect(server.dbUrl);
    const ended = once(client, "error");
    await client.query(
      "set idle_in_transaction_session_timeout = 50; begin; update counter set n = 7",
    );
    expect(await ended).toMatchObject([{ code: "25P03" }]);
    expect((await server.anon().rpc("add_one")).data).toBe(1);
  });

  test("leaving rolls back, and drops temporary tables and locks", async () => {
    const server = await serve();
    const client = await connect(server.dbUrl);
    await client.query(
      "create temp table scratch (); select pg_advisory_lock(1)",
    );
    await client.query("begin; update counter set n = 7");
    await client.end();
    const left = `select n, pg_try_advisory_xact_lock(1) as free,
      exists (select from pg_class where relname = 'scratch') as scratch from counter`;
    await expect
      .poll(() => server.sql(left))
      .toEqual([{ n: 0, free: true, scratch: false }]);
  });

  test("a session waits for another's advisory lock", async () => {
    const server = await serve();
    const [holder, waiter] = [
      await connect(server.dbUrl),
      await connect(server.dbUrl),
    ];
    await holder.query("select pg_advisory_lock(1)");
    const waited = waiter.query("select pg_advisory_lock(1); select add_one()");
    expect(await value(holder, "select add_one()")).toBe(1);
    await holder.query("select pg_advisory_unlock(1)");
    await waited;
    expect(await value(holder, "select n from counter")).toBe(2);
  });
});
