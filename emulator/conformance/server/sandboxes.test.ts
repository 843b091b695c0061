import { describe, expect } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { connect } from "../wire/client.js";
import { rawGet } from "./http.js";
import { ada, addNote, bodies, hearNotes, project } from "./notes.js";

const test = testOn(project);

const kinds = {
  rows: {
    change: (backend) => addNote(backend, "new"),
    read: bodies,
  },
  sequences: {
    change: (backend) => backend.sql("select nextval('notes_id_seq')"),
    read: (backend) => backend.sql("select last_value from notes_id_seq"),
  },
  schema: {
    change: (backend) => backend.sql("alter table notes add extra int"),
    read: async (backend) =>
      (await backend.admin().from("notes").select("extra")).status,
  },
  users: {
    change: (backend) => backend.createUser({ email: "eve@example.com" }),
    read: (backend) => backend.sql("select email from auth.users order by 1"),
  },
  sessions: {
    change: (backend) => backend.session(ada.email),
    read: (backend) => backend.sql("select count(*) from auth.sessions"),
  },
  files: {
    change: (backend) => backend.admin().storage.from("files").upload("a", "a"),
    read: async (backend) =>
      (await backend.admin().storage.from("files").download("a")).data?.size,
  },
  inbox: {
    change: (backend) => backend.anon().auth.resetPasswordForEmail(ada.email),
    read: (backend) => backend.inbox(),
  },
  clock: {
    change: (backend) => backend.setClock("2090-06-01T00:00:00Z"),
    read: (backend) => backend.sql("select now() > '2090-01-01' as late"),
  },
  faults: {
    change: (backend) => backend.fault({ path: "/auth", status: 503 }),
    read: async (backend) =>
      (await fetch(`${backend.apiUrl}/auth/v1/health`)).status,
  },
};

describe.each(Object.entries(kinds))("%s", (kind, { change, read }) => {
  test("stay in their sandbox", async ({ emulator, sandbox }) => {
    const other = await emulator.createSandbox();
    const before = await read(other);
    await change(sandbox);
    expect(await read(sandbox)).not.toEqual(before);
    expect(await read(other)).toEqual(before);
    expect(await read(emulator)).toEqual(before);
    expect(await read(await emulator.createSandbox())).toEqual(before);
  });

  test("go back on reset", async ({ sandbox }) => {
    const before = await read(sandbox);
    await change(sandbox);
    await sandbox.reset();
    expect(await read(sandbox)).toEqual(before);
  });

  if (kind === "faults") return;
  test("are kept by a snapshot", async ({ emulator, sandbox }) => {
    await change(sandbox);
    const changed = await read(sandbox);
    await sandbox.snapshot(kind);
    await sandbox.reset();
    expect(await read(await emulator.createSandbox({ from: kind }))).toEqual(
      changed,
    );
    await sandbox.restore(kind);
    expect(await read(sandbox)).toEqual(changed);
  });
});

test("changes and broadcasts stay in their sandbox", async ({
  emulator,
  sandbox,
}) => {
  const other = await emulator.createSandbox();
  const client = await other.as(ada.email);
  const heard = await hearNotes(client);
  const room = client.channel("room");
  room.on("broadcast", { event: "say" }, ({ payload }) =>
    heard.push(payload.body),
  );
  await new Promise((joined) => room.subscribe(joined));
  for (const [backend, body] of [
    [sandbox, "there"],
    [other, "here"],
  ] as const) {
    await addNote(backend, body);
    await backend.admin().channel("room").httpSend("say", { body });
  }
  await expect.poll(() => heard).toEqual(["here", "here"]);
  await other.delete();
});

test("the request log stays in its sandbox", async ({ emulator, sandbox }) => {
  const other = await emulator.createSandbox();
  await (await sandbox.as(ada.email)).from("notes").select("id");
  expect((await sandbox.requests())[0]).toMatchObject({
    method: "GET",
    path: "/rest/v1/notes",
    status: 200,
    role: "authenticated",
    user_id: expect.any(String),
    notes: [],
  });
  expect(await other.requests()).toEqual([]);
});

test("the tag and db_url reach the sandbox", async ({ emulator, sandbox }) => {
  await addNote(sandbox, "tagged");
  const { body } = await rawGet(emulator.apiUrl, "/rest/v1/notes?select=body", {
    "user-agent": `Caf\xe9/1.0 ${sandbox.userAgentTag}`,
    authorization: `Bearer ${emulator.serviceRoleKey}`,
  });
  expect(body).toContain("tagged");
  const client = await connect(sandbox.dbUrl);
  expect((await client.query("select from notes")).rowCount).toBe(2);
});

test("mail links and signed URLs stay in the sandbox", async ({
  emulator,
  sandbox,
}) => {
  const headers = { "user-agent": `test ${sandbox.userAgentTag}` };
  await emulator.anon({ global: { headers } }).auth.signInWithOtp(ada);
  const link = await sandbox.waitForLink(ada.email);
  expect(link.startsWith(sandbox.apiUrl)).toBe(true);
  const followed = await fetch(link, { redirect: "manual" });
  expect(followed.headers.get("location")).toContain("access_token=");

  const files = sandbox.admin().storage.from("files");
  await files.upload("a.txt", "signed");
  const { data } = await files.createSignedUrl("a.txt", 60);
  expect(await (await fetch(data!.signedUrl)).text()).toBe("signed");
  const outside = data!.signedUrl.replace(sandbox.apiUrl, emulator.apiUrl);
  expect((await fetch(outside)).ok).toBe(false);
});

test("a deleted sandbox is an error, never the main database", async ({
  emulator,
  sandbox,
}) => {
  await sandbox.delete();
  const answers = [
    await fetch(`${sandbox.apiUrl}/rest/v1/notes`),
    await fetch(`${emulator.apiUrl}/rest/v1/notes`, {
      headers: { "user-agent": `test ${sandbox.userAgentTag}` },
    }),
  ];
  for (const answer of answers) {
    expect(answer.status).toBe(404);
    expect(answer.headers.get("access-control-allow-origin")).toBe("*");
    expect((await answer.json()).message).toContain(`no sandbox ${sandbox.id}`);
  }
  await expect(connect(sandbox.dbUrl)).rejects.toMatchObject({ code: "3D000" });
  await expect(emulator.createSandbox({ from: "none" })).rejects.toThrow(
    "no snapshot",
  );
});

test("a thousand sandboxes live at once", async ({ emulator }) => {
  const create = () => emulator.createSandbox();
  const all = [];
  while (all.length < 1000)
    all.push(...(await Promise.all(Array.from({ length: 20 }, create))));
  await addNote(all[0], "first");
  expect(await bodies(all[999])).toEqual(["seeded"]);
});

test("sandboxes have a cap, and abandoned ones expire", async () => {
  const workspace = new Workspace({
    "emulator.toml": "[limits]\nsandboxes = 1",
  });
  const server = await workspace.serve();
  await server.createSandbox();
  await expect(server.createSandbox()).rejects.toThrow("limits.sandboxes");
  workspace.writeProject({ "emulator.toml": '[limits]\nsandbox_idle = "1ms"' });
  await expect.poll(() => server.control("GET", "/sandboxes")).toEqual([]);
});

test("a sandbox starts from the seeds, and leaves stored data alone", async () => {
  const workspace = new Workspace({
    "migrations/1_t.sql": "create table t (n int)",
    "seed.sql": "insert into t values (1)",
  });
  const first = await workspace.serve();
  await first.sql("insert into t values (2)");
  await first.stop();
  const server = await workspace.serve();
  const sandbox = await server.createSandbox();
  expect(await sandbox.sql("delete from t returning n")).toEqual([{ n: 1 }]);
  expect(await server.sql("table t")).toEqual([{ n: 1 }, { n: 2 }]);
});

test("a sandbox grows by 100 MB", async ({ sandbox }) => {
  await sandbox.sql(
    "create table blocks as select repeat('x', 1000000) as body from generate_series(1, 100)",
  );
  expect(
    await sandbox.sql("select sum(octet_length(body))::int from blocks"),
  ).toEqual([{ sum: 100_000_000 }]);
});
