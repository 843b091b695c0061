import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { LaunchedEmulator } from "supabase-emulator";
import { describe, expect, test } from "vitest";
import { Authenticator, RELYING_PARTY } from "../auth/authenticator.js";
import { redirectOf } from "../auth/browser.js";
import { holding } from "../concurrency/gates.js";
import { Workspace } from "../harness/index.js";
import { connect, value } from "../wire/client.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const project = join(here, "project");
const samples = join(here, "samples");
const rows = join(here, "rows.sql");
const USER_VERSION_OFFSET = 60;

/** Checks all that the project and rows.sql put in a database, and that it still works. */
async function expectWhole(server: LaunchedEmulator) {
  // The text of these rows is PostgreSQL 17's.
  expect(
    await server.sql("select things::text as row from things order by id"),
  ).toEqual([
    {
      row: String.raw`(1,a0000000-0000-4000-8000-000000000001,"It's \\ ""पहला""",1.50,3.00,high,"(Pune,411001)","{a,NULL,""b c""}","{""n"": [1.0, null], ""code"": ""x""}","{""b"":1,  ""a"":2}","\\x00ff",NaN,2024-02-29,"2024-01-01 00:00:00+00","1 mon -2 days +00:00:03","[2024-01-01,)",10.0.0.1/8,"'cat':1 'fat':2A","[1,2.5]",2,0)`,
    },
    { row: '(2,,"two\nlines",,,low,,{},null,,,,infinity,,,empty,,,,,0)' },
  ]);
  const found = `select
    (select id from things where name = 'IT''S \\ "पहला"') as by_name,
    (select id from things where price = 1.5 and day > '2024-01-01') as by_price,
    (select count(*) from moods) as moods,
    (select sum::text from total) as total,
    (select level from readings_2024) as level`;
  expect(await server.sql(found)).toEqual([
    { by_name: 1, by_price: 1, moods: 2, total: "1.50", level: 0.1 },
  ]);

  const client = server.anon();
  const login = { email: "owner@example.com", password: "sample-password" };
  const owner = (await client.auth.signInWithPassword(login)).data.user!.id;
  const things = () => client.from("things");
  expect(
    (await things().insert({ owner, price: 2 }).select("id, doubled")).data,
  ).toEqual([{ id: 3, doubled: 4 }]);
  expect(
    (await things().update({ ratio: 1 }).lt("id", 3).select("edits")).data,
  ).toEqual([{ edits: 1 }]);
  expect(
    (await things().insert({ owner, mood: "high", details: { code: "x" } }))
      .error?.code,
  ).toBe("23505");
  expect((await things().insert({ owner, price: 0 })).error?.code).toBe(
    "23514",
  );
  const file = await server.admin().storage.from("papers").download("deed.txt");
  expect(await file.data?.text()).toBe("A stored file.\n");
}

describe.for(readdirSync(samples))("a sample of %s opens whole", (format) => {
  test("as a data folder", async () => {
    const workspace = new Workspace();
    cpSync(join(samples, format, "data"), join(workspace.path, "data"), {
      recursive: true,
    });
    await expectWhole(await workspace.serve({ project }));
  });

  test("as a saved state", async () => {
    const fixture = join(samples, format, "state.sqlite");
    await expectWhole(await new Workspace().serve({ project, fixture }));
  });
});

test("a stored user gets a passkey, recovery codes and an OAuth grant", async () => {
  const workspace = new Workspace({ "emulator.toml": "recovery_codes = true" });
  const inside = (path: string) => join(workspace.path, path);
  cpSync(project, inside("supabase"), { recursive: true });
  cpSync(join(samples, "format-1", "data"), inside("data"), {
    recursive: true,
  });
  appendFileSync(
    inside("supabase/config.toml"),
    `[auth]
    passkey.enabled = true
    oauth_server.enabled = true
    mfa.totp = { enroll_enabled = true, verify_enabled = true }
    ${RELYING_PARTY}`,
  );
  const server = await workspace.serve();
  await expectWhole(server);
  const { auth } = server.anon({
    auth: { experimental: { recoveryCodes: true } },
  });
  await auth.setSession(await server.session("owner@example.com"));

  const key = new Authenticator();
  const offer = (await auth.passkey.startRegistration()).data!;
  await auth.passkey.verifyRegistration({
    challengeId: offer.challenge_id,
    credential: key.create(offer.options),
  });
  expect((await auth.passkey.list()).data).toHaveLength(1);

  const { id: factorId, totp } = (await auth.mfa.enroll({ factorType: "totp" }))
    .data!;
  await auth.mfa.challengeAndVerify({
    factorId,
    code: await server.totp(totp),
  });
  expect((await auth.mfa.recoveryCodes.generate()).data?.codes).toHaveLength(
    10,
  );

  const redirect_uri = "editor://back";
  const { data: client } = await server.admin().auth.admin.oauth.createClient({
    client_name: "Editor",
    redirect_uris: [redirect_uri],
  });
  const query = new URLSearchParams({
    client_id: client!.client_id,
    redirect_uri,
    code_challenge: "c".repeat(43),
    code_challenge_method: "plain",
  });
  const page = await redirectOf(
    `${server.apiUrl}/auth/v1/oauth/authorize?${query}`,
  );
  const id = page.searchParams.get("authorization_id")!;
  await auth.oauth.getAuthorizationDetails(id);
  await auth.oauth.approveAuthorization(id);
  expect((await auth.oauth.listGrants()).data).toHaveLength(1);
});

test("stored names of built-in functions, and views of the catalog, mean what they did", async () => {
  const fixture = join(samples, "format-1", "functions.sqlite");
  const stored = await new Workspace().serve({ project, fixture });
  await stored.sql("insert into handlers (id) values (3)");
  expect(
    await stored.sql("select handlers::text as row from handlers order by id"),
  ).toEqual([
    { row: '(1,initcap,"lower(text)","{abs(integer),own(),NULL}",now)' },
    { row: '(2,own,"crypt(text,text)",,now)' },
    { row: "(3,,,,now)" },
  ]);
  expect(
    await stored.sql("select id from handlers where f = 'initcap'::regproc"),
  ).toEqual([{ id: 1 }]);
  expect(
    await stored.sql(
      "select typname, typarray::int, typbasetype::int from types",
    ),
  ).toEqual([{ typname: "int4", typarray: 1007, typbasetype: 0 }]);
  const nested = `select nested::text, (select min(f::text) from frozen) as frozen
    from nested where c = 'now'::regproc`;
  expect(await stored.sql(nested)).toEqual([
    { nested: '(now,"(pi,1)","{{now},{pi}}")', frozen: "initcap" },
  ]);
  await expect(stored.sql("insert into nested values ('now')")).rejects.toThrow(
    "duplicate key",
  );
  expect(await stored.sql("table known")).toContainEqual({
    table_name: "handlers",
  });
});

test("a stored partition gets its parent's index, which still holds", async () => {
  const fixture = join(samples, "format-1", "partitioned.sqlite");
  const stored = await new Workspace().serve({ project, fixture });
  const inherited = `select indrelid::regclass::text as holder, indisunique
    from pg_index join pg_inherits on inhrelid = indexrelid
    where inhparent = 'readings_once'::regclass`;
  expect(await stored.sql(inherited)).toEqual([
    { holder: "readings_2024", indisunique: true },
  ]);
  const client = await connect(stored.dbUrl);
  await expect(
    client.query("insert into readings values (2024, 0.1)"),
  ).rejects.toMatchObject({
    code: "23505",
    constraint: "readings_2024_year_level_idx",
  });
});

test("a stored queue keeps its messages, and gets today's functions", async () => {
  const fixture = join(samples, "format-1", "queue.sqlite");
  const stored = await new Workspace().serve({ project, fixture });
  const fresh = await new Workspace().serve({ project });
  await fresh.sql("create extension pgmq");
  const functions = `select oid::regprocedure::text, prosrc, proowner::regrole::text, proacl::text
    from pg_proc where pronamespace = 'pgmq'::regnamespace order by 1`;
  expect(await stored.sql(functions)).toEqual(await fresh.sql(functions));

  await holding(
    stored.dbUrl,
    "select pgmq.read('jobs', 60, 1), pgmq.pop('jobs')",
  );
  const client = await connect(stored.dbUrl);
  expect(
    await value(client, "select message from pgmq.read('jobs', 60, 1)"),
  ).toBe(3);
  expect(await value(client, "select message from pgmq.pop('jobs')")).toBe(4);
});

test.for([
  ["a data folder", "data/database.sqlite", {}],
  ["a saved state", "state.sqlite", { fixture: "state.sqlite" }],
] as const)(
  "%s of a newer format is refused untouched",
  async ([, file, options]) => {
    const workspace = new Workspace();
    const newer = readFileSync(join(samples, "format-1", file));
    newer.writeInt32BE(999, USER_VERSION_OFFSET);
    workspace.write({ [file]: newer });
    await expect(workspace.serve({ project, ...options })).rejects.toThrow(
      "format version 999",
    );
    expect(readFileSync(join(workspace.path, file)).equals(newer)).toBe(true);
  },
);

test("the format that is written now has a sample", async () => {
  const workspace = new Workspace();
  await workspace.run(["snapshot", "save", "now.sqlite", "--project", project]);
  const saved = readFileSync(join(workspace.path, "now.sqlite"));
  expect(readdirSync(samples)).toContain(
    `format-${saved.readInt32BE(USER_VERSION_OFFSET)}`,
  );
});

test("an export loads into a database that has had the same migrations", async () => {
  const source = new Workspace();
  const flags = ["--project", project, "--data", "data"];
  await source.run(["sql", "-f", rows, ...flags]);
  const { stdout: script } = await source.run(["export", ...flags]);

  const target = await new Workspace().serve({ project });
  await target.sql("delete from auth.users where true");
  await (await connect(target.dbUrl)).query(script);
  await expectWhole(target);
});
