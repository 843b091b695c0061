// REST, the control API and the workers, beside transactions that are open or waiting.
import { describe, expect, onTestFinished } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { received, watch } from "../realtime/listeners.js";
import { connect, value } from "../wire/client.js";
import { fifty, holding, tally, waiting } from "./gates.js";

const project = {
  "migrations/1_counter.sql": `
    create table counter (id int primary key, n int not null);
    insert into counter values (1, 0), (2, 0);
    alter publication supabase_realtime add table counter;
    create function add_one(locking boolean) returns int language plpgsql as $$
    declare before int;
    begin
      if locking then
        select n into before from counter where id = 1 for update;
      else
        select n into before from counter where id = 1;
      end if;
      perform pg_advisory_xact_lock_shared(1), pg_sleep(0.005);
      update counter set n = before + 1 where id = 1;
      return before + 1;
    end $$;
    create function nap() returns void language sql as $$
      update counter set n = 7 where id = 1;
      select pg_sleep(60);
    $$;
    create function level() returns text language sql
      set default_transaction_isolation = 'serializable'
      return current_setting('transaction_isolation');
    create extension pgmq;
    select pgmq.create('jobs');
    create extension pg_cron;`,
};
const test = testOn(project);
const GATE = "select pg_advisory_xact_lock(1)";
const FIRST = "select n from counter where id = 1";

describe.for([
  ["on disk", "data"],
  ["in memory", undefined],
])("%s", ([, data]) => {
  const serve = () => new Workspace(project).serve({ data });

  test("calls that read, wait and write lose updates", async () => {
    const server = await serve();
    const api = server.admin();
    const answers = await fifty(server.dbUrl, GATE, () =>
      api.rpc("add_one", { locking: false }),
    );
    expect(tally(answers)).toEqual({ ok: 50 });
    expect(
      answers.filter(({ data }) => data === 1).length,
    ).toBeGreaterThanOrEqual(5);
    expect((await server.sql(FIRST))[0]!.n).toBeLessThan(50);
  });

  test("with FOR UPDATE they lose none", async () => {
    const server = await serve();
    const api = server.admin();
    const answers = await fifty(server.dbUrl, GATE, () =>
      api.rpc("add_one", { locking: true }),
    );
    expect(tally(answers)).toEqual({ ok: 50 });
    expect(await server.sql(FIRST)).toEqual([{ n: 50 }]);
  });

  test.for(["reset", "restore"] as const)(
    "a %s ends open and waiting transactions",
    async (action) => {
      const server = await serve();
      await server.snapshot("start");
      const holder = await holding(
        server.dbUrl,
        "update counter set n = 7 where id = 1",
      );
      const waiter = await connect(server.dbUrl);
      const waited = waiter.query("update counter set n = 8 where id = 1").then(
        () => "written",
        () => "ended",
      );
      const call = server.admin().rpc("add_one", { locking: true }).then();
      await waiting(holder, 2);

      await server[action]("start");
      await expect(holder.query("select 1")).rejects.toThrow();
      expect(await waited).toBe("ended");
      expect((await call).error).not.toBeNull();
      expect(
        (await server.admin().rpc("add_one", { locking: true })).data,
      ).toBe(1);
    },
  );
});

test("a call begins its transaction at its function's isolation level", async ({
  sandbox,
}) => {
  expect((await sandbox.anon().rpc("level")).data).toBe("serializable");
});

test("a slow call does not stall its sandbox", async ({ sandbox }) => {
  const nap = sandbox.admin().rpc("nap").then();
  const client = await connect(sandbox.dbUrl);
  const sleeper = "from pg_stat_activity where wait_event = 'PgSleep'";
  await expect
    .poll(() => value(client, `select count(*) ${sleeper}`))
    .toBe("1");

  const counter = () => sandbox.anon().from("counter");
  await counter().update({ n: 1 }).eq("id", 2).throwOnError();
  expect((await counter().select("n").order("id")).data).toEqual([
    { n: 0 },
    { n: 1 },
  ]);
  expect(await value(client, `select pg_cancel_backend(pid) ${sleeper}`)).toBe(
    true,
  );
  expect((await nap).error?.message).toContain("due to user request");
});

test("requests that wait for one lock do not starve another sandbox", async ({
  emulator,
  sandbox,
}) => {
  const other = await emulator.createSandbox();
  onTestFinished(() => other.delete());
  const gate = await holding(sandbox.dbUrl, `${FIRST} for update`);
  await sandbox.sql(`alter role authenticator reset lock_timeout;
    alter role authenticator reset statement_timeout`);
  const api = sandbox.admin();
  let answered = 0;
  // They outnumber the engine's threads.
  const calls = Array.from({ length: 200 }, () =>
    api
      .rpc("add_one", { locking: true })
      .then((answer) => (answered++, answer)),
  );
  await waiting(gate, 10);
  for (let n = 1; n <= 20; n++)
    expect((await other.admin().rpc("add_one", { locking: true })).data).toBe(
      n,
    );
  expect((await other.createUser()).id).toBeDefined();
  expect(answered).toBe(0);
  await gate.query("commit");
  expect(tally(await Promise.all(calls))).toEqual({ ok: 200 });
});

test("a client that stops reading keeps no other writer waiting", async ({
  sandbox,
}) => {
  const client = await connect(sandbox.dbUrl);
  const { stream } = client.connection;
  stream.pause();
  const flood = `with changed as (update counter set n = 7 where id = 1 returning n)
    select repeat('x', 100000), pg_advisory_lock(2) from changed, generate_series(1, 300)`;
  const read = client.query(flood);
  const locks = "select from pg_locks where locktype = 'advisory'";
  await expect.poll(() => sandbox.sql(locks)).toHaveLength(1);

  await sandbox
    .anon()
    .from("counter")
    .update({ n: 1 })
    .eq("id", 2)
    .throwOnError();
  stream.resume();
  expect((await read).rowCount).toBe(300);
  expect(await sandbox.sql("select n from counter order by id")).toEqual([
    { n: 7 },
    { n: 1 },
  ]);
});

test.for(["read('jobs', 60, 1)", "pop('jobs')"])(
  "pgmq.%s gives each open reader its own message",
  async (take, { sandbox }) => {
    await sandbox.sql(
      "select pgmq.send('jobs', '{}') from generate_series(1, 3)",
    );
    const taken = [];
    for (let reader = 0; reader < 4; reader++) {
      const client = await holding(
        sandbox.dbUrl,
        "set local lock_timeout = 100",
      );
      taken.push(await value(client, `select msg_id::int from pgmq.${take}`));
    }
    expect(taken).toEqual([1, 2, 3, undefined]);
  },
);

test("pgmq.read_with_poll gets a message that is sent while it waits", async ({
  sandbox,
}) => {
  const client = await connect(sandbox.dbUrl);
  const polled = value(
    client,
    "select message from pgmq.read_with_poll('jobs', 60, 1, 20, 10)",
  );
  const sleeper = "select from pg_stat_activity where wait_event = 'PgSleep'";
  await expect.poll(() => sandbox.sql(sleeper)).toHaveLength(1);
  await sandbox.sql(`select pgmq.send('jobs', '"late"')`);
  expect(await polled).toBe("late");
});

test("realtime sends transactions whole, in commit order", async ({
  sandbox,
}) => {
  const { changes } = await watch(sandbox.admin(), { table: "counter" });
  const add = (id: number) => `insert into counter values (${id}, 0)`;
  const first = await holding(sandbox.dbUrl, add(10));
  const undone = await holding(sandbox.dbUrl, add(30));
  const second = await holding(sandbox.dbUrl, add(20));
  await first.query(add(11));
  await second.query(`${add(21)}; commit`);
  await undone.query("rollback");
  await first.query("commit");
  expect(
    (await received(changes, 4)).map((change) => change.new),
  ).toMatchObject([20, 21, 10, 11].map((id) => ({ id })));
});

test("realtime sends the versions of one row in order, however many write it", async ({
  sandbox,
}) => {
  const api = sandbox.admin();
  const { changes } = await watch(api, { table: "counter" });
  await fifty(sandbox.dbUrl, GATE, () => api.rpc("add_one", { locking: true }));
  expect((await received(changes, 50)).map((change) => change.new)).toEqual(
    Array.from({ length: 50 }, (_, at) => ({ id: 1, n: at + 1 })),
  );
});

test("pg_net sends requests in commit order, not in the order of their ids", async ({
  sandbox,
}) => {
  await sandbox.sql("create extension pg_net with schema extensions");
  const request = `select net.http_get('${sandbox.apiUrl}/auth/v1/health')`;
  const answered = () =>
    sandbox.sql("select id from net._http_response order by created");
  const first = await holding(sandbox.dbUrl, request);
  await sandbox.sql(request);
  await expect.poll(answered).toEqual([{ id: 2 }]);
  await first.query("commit");
  await expect.poll(answered).toEqual([{ id: 2 }, { id: 1 }]);
});

test("cron runs a job only once it is committed, and beside open transactions", async ({
  sandbox,
}) => {
  const schedule = (id: number) =>
    `select cron.schedule('0 0 1 1 *', 'update counter set n = n + 1 where id = ${id}')`;
  const counts = () => sandbox.sql("select n from counter order by id");
  const first = await holding(sandbox.dbUrl, schedule(1));
  await sandbox.sql(schedule(2));
  await sandbox.advanceClock(366 * 86400);
  expect(await counts()).toEqual([{ n: 0 }, { n: 1 }]);
  await first.query("commit");
  await sandbox.advanceClock(366 * 86400);
  expect(await counts()).toEqual([{ n: 1 }, { n: 2 }]);
});
