import { expect } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({
  "migrations/1_extensions.sql": `
    create extension pg_net with schema extensions;
    create extension pgmq;
    create extension pg_cron;
    create extension http with schema extensions;
    create extension pgjwt with schema extensions;
    create extension moddatetime with schema extensions;

    create table ticks (at timestamptz default now());
    create table orders (id int primary key, changed timestamptz);
    create table deliveries (type text, schema text, "table" text, record jsonb, old_record jsonb);

    create trigger touch before update on orders
      for each row execute function moddatetime(changed);
    create trigger announce after insert on orders
      for each row execute function supabase_functions.http_request(
        'http://host.docker.internal:54321/rest/v1/deliveries', 'POST', 'null', '{}', '5000');
  `,
});

test("the vault stores a secret sealed, and hides it from the API roles", async ({
  sandbox,
}) => {
  const [{ id }] = await sandbox.sql(
    "select vault.create_secret('sésame', 'door') as id",
  );
  await sandbox.sql("select vault.update_secret($1, new_secret => 'open')", [
    id,
  ]);
  const [secret] = await sandbox.sql("select * from vault.decrypted_secrets");
  expect(secret).toMatchObject({ name: "door", decrypted_secret: "open" });
  expect(secret.secret).not.toContain("open");
  await expect(
    sandbox.sql("select vault.create_secret('again', 'door')"),
  ).rejects.toThrow("secrets_name_idx");
  await expect(
    sandbox.sql("select * from vault.decrypted_secrets", [], { as: "anon" }),
  ).rejects.toThrow("permission denied");
});

test("a queue hides a message that was read, until its time is up", async ({
  sandbox,
}) => {
  const read = () =>
    sandbox.sql(
      "select msg_id, read_ct, message from pgmq.read('jobs', 60, 9)",
    );
  await sandbox.sql("select pgmq.create('jobs')");
  await sandbox.sql(`select pgmq.send('jobs', '{"n": 1}')`);
  await sandbox.sql(`select pgmq.send('jobs', '{"n": 2}', 600)`);
  expect(await read()).toEqual([{ msg_id: 1, read_ct: 1, message: { n: 1 } }]);
  expect(await read()).toEqual([]);

  await sandbox.advanceClock(601);
  expect((await read()).map((message) => message.read_ct)).toEqual([2, 1]);
  expect(
    await sandbox.sql(
      "select pgmq.archive('jobs', 1) as archived, pgmq.delete('jobs', 7) as deleted",
    ),
  ).toEqual([{ archived: true, deleted: false }]);
  expect(await sandbox.sql("select * from pgmq.metrics('jobs')")).toMatchObject(
    [{ queue_length: 1, total_messages: 2, queue_visible_length: 0 }],
  );
  expect(await sandbox.sql("select msg_id from pgmq.a_jobs")).toEqual([
    { msg_id: 1 },
  ]);
});

test("a job runs when the clock passes its time, and a failure is recorded", async ({
  sandbox,
}) => {
  await sandbox.setClock("2030-01-01T00:00:00Z");
  await sandbox.sql(`select
    cron.schedule('nightly', '30 2 * * *', 'insert into ticks default values'),
    cron.schedule('broken', '0 3 $ * *', 'select 1 / 0')`);
  const runs = () =>
    sandbox.sql(
      "select jobid, status, return_message from cron.job_run_details",
    );

  await sandbox.advanceClock(2 * 3600);
  expect(await runs()).toEqual([]);
  await sandbox.advanceClock(3600);
  expect(await runs()).toEqual([
    { jobid: 1, status: "succeeded", return_message: "INSERT 0 1" },
  ]);

  await sandbox.sql("select cron.unschedule('nightly')");
  await sandbox.setClock("2030-02-01T00:00:00Z");
  expect((await runs()).slice(1)).toEqual([
    { jobid: 2, status: "failed", return_message: "ERROR:  division by zero" },
  ]);
  await expect(
    sandbox.sql("select cron.schedule('61 * * * *', 'select 1')"),
  ).rejects.toThrow("invalid schedule");
});

test("a webhook reaches its own sandbox after the commit, and not after a rollback", async ({
  sandbox,
}) => {
  await expect(
    sandbox.sql("insert into orders (id) values (1), (1)"),
  ).rejects.toThrow("duplicate key");
  await sandbox.sql("insert into orders (id) values (2)");
  await expect
    .poll(() => sandbox.sql("select status_code from net._http_response"))
    .toEqual([{ status_code: 201 }]);
  expect(await sandbox.sql("select * from deliveries")).toEqual([
    {
      type: "INSERT",
      schema: "public",
      table: "orders",
      record: { id: 2, changed: null },
      old_record: null,
    },
  ]);
});

test("a request to any other address is logged and not sent", async ({
  sandbox,
}) => {
  await sandbox.sql(
    `select net.http_get('https://hooks.invalid/ping', '{"q": "a b"}')`,
  );
  await expect
    .poll(() =>
      sandbox.sql("select status_code, error_msg from net._http_response"),
    )
    .toEqual([{ status_code: null, error_msg: "Couldn't resolve host name" }]);
  const log = await sandbox.control("GET", "/requests?events=true");
  expect(JSON.stringify(log)).toContain("https://hooks.invalid/ping?q=a%20b");
  await expect(
    sandbox.sql("select http_get('https://hooks.invalid/ping')"),
  ).rejects.toThrow("Could not resolve host: hooks.invalid");
});

test("pgjwt signs tokens that the API takes", async ({ sandbox, emulator }) => {
  const [{ token }] = await sandbox.sql(
    `select sign('{"iss":"supabase-demo","role":"anon","exp":1983812996}', $1) as token`,
    ["super-secret-jwt-token-with-at-least-32-characters-long"],
  );
  expect(token).toBe(emulator.anonKey);
  expect(
    await sandbox.sql("select valid from verify($1, 'other')", [token]),
  ).toEqual([{ valid: false }]);
});

test("moddatetime stamps a changed row", async ({ sandbox }) => {
  await sandbox.sql("insert into orders (id) values (1)");
  expect(
    await sandbox.sql(
      "update orders set id = 1 returning changed = now() as touched",
    ),
  ).toEqual([{ touched: true }]);
});
