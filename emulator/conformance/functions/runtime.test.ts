// What the edge runtime gives a function, and what it keeps from it.
import { expect } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { json, startEndpoint } from "../harness/endpoint.js";
import { signToken, testOn } from "../harness/index.js";

const test = testOn({
  "emulator.toml": denoSetting(),
  "config.toml": `
    [functions.run]
    verify_jwt = false
    env = { NAMED = "env(SOURCE)" }`,
  ".env": "SOURCE=from the settings",
  "migrations/1_notes.sql": "create table notes (body text);",
  "functions/.env": "SHARED=shared\nOWN=shared",
  "functions/run/.env": "OWN=own",
  // Gives the value of the expression that it is sent, or the error.
  "functions/run/index.ts": `
    const loading = Deno.statSync(".").isDirectory;
    Deno.serve(async (request) => {
      const run = eval(\`async () => \${await request.text()}\`);
      return Response.json(await run().catch(String) ?? null);
    });`,
  "functions/headers/index.ts":
    "Deno.serve(({ headers }) => Response.json(Object.fromEntries(headers)));",
  "functions/packaged/package.json":
    '{"type": "module", "imports": {"#word": "./word.js"}}',
  "functions/packaged/word.js": 'export default "packaged";',
  "functions/packaged/index.ts":
    'import word from "#word"; Deno.serve(() => new Response(word));',
  "functions/node/index.ts": `
    import { createServer } from "node:http";
    createServer((request, response) => response.end(request.url)).listen(1, () => {});`,
  "functions/mapped/import_map.json": '{"imports": {}}',
  "functions/mapped/index.ts": "Deno.serve(() => new Response());",
});

type Target = { apiUrl: string };

const call = ({ apiUrl }: Target, name: string, init: RequestInit) =>
  fetch(`${apiUrl}/functions/v1/${name}`, init);

const run = async (target: Target, body: string) =>
  (await call(target, "run", { method: "POST", body })).json();

test("a function gets the Authorization header as it was sent, or none", async ({
  sandbox,
  emulator,
}) => {
  const apikey = emulator.status.publishable_key;
  const seen = async (headers: Record<string, string>) =>
    (await call(sandbox, "headers", { headers })).json();
  const byKey = await seen({ apikey, "sb-api-key": "x" });
  expect(byKey).toMatchObject({ apikey });
  expect(byKey).not.toHaveProperty("authorization");
  expect(byKey).not.toHaveProperty("sb-api-key");
  const authorization = `Bearer ${apikey}`;
  expect(await seen({ apikey, authorization })).toMatchObject({
    authorization,
  });
});

test("each bad token has the runtime's own code", async ({ sandbox }) => {
  const { access_token } = await sandbox.session(await sandbox.createUser());
  await sandbox.advanceClock(4000);
  const cases = [
    ["", "NO_AUTH_HEADER", "Missing authorization header"],
    ["Bearer a.b.c", "INVALID_JWT_FORMAT", "Invalid JWT format"],
    ["Bearer sb_unknown", "INVALID_JWT_FORMAT", "Invalid JWT format"],
    [`Bearer ${signToken({}, "another secret")}`, "JWT", "Invalid JWT"],
    [`Bearer ${signToken({ nbf: 4e9 })}`, "JWT", "Invalid JWT"],
    [`Bearer ${access_token}`, "ASYMMETRIC_JWT", "Invalid JWT"],
    [
      `Bearer ${signToken({}, "")}`,
      "UNSUPPORTED_TOKEN_ALGORITHM",
      "Unsupported JWT algorithm none",
    ],
  ];
  for (const [authorization, kind, message] of cases) {
    const answer = await call(sandbox, "headers", {
      headers: authorization ? { authorization } : {},
    });
    const code = `UNAUTHORIZED_${kind}`;
    expect([
      answer.status,
      answer.headers.get("sb-error-code"),
      await answer.json(),
    ]).toEqual([401, code, { code, message, msg: message }]);
  }
});

test("a function's own .env and settings add to the shared secrets", async ({
  sandbox,
}) => {
  const variables = await run(sandbox, "Deno.env.toObject()");
  expect(variables).toMatchObject({
    SHARED: "shared",
    OWN: "own",
    NAMED: "from the settings",
    SUPABASE_FUNCTION_SLUG: "run",
  });
  expect(JSON.parse(variables.SUPABASE_JWKS).keys).toMatchObject([
    { kty: "EC" },
    { kty: "oct" },
  ]);
});

test("a function's own package.json is used, and its import_map.json gets a note", async ({
  sandbox,
}) => {
  const { functions } = sandbox.anon();
  expect((await functions.invoke("packaged")).data).toBe("packaged");
  expect((await functions.invoke("mapped")).error).toBeNull();
  expect((await sandbox.requests())[0]?.notes.join()).toContain(
    "Rename it to deno.json",
  );
});

test("what the edge runtime forbids fails here too", async ({ sandbox }) => {
  const outcomes = {
    "Deno.env.set('A', 'b')": "NotSupported: The operation is not supported",
    "new Deno.Command('x').output()": "Spawning subprocesses is not allowed",
    "Deno.rename('/tmp/a', '/tmp/b')":
      "PermissionDenied: Deno.rename is blocklisted",
    "loading && Deno.statSync('.')":
      "Deno.statSync is blocklisted on the current context",
    "(await Deno.permissions.query({ name: 'write', path: '/srv' })).state":
      "prompt",
    "Deno.makeTempFile().then(Deno.remove).then(() => 'written')": "written",
    "new Supabase.ai.Session('gte-small').run('a')":
      "not supported by the emulator",
    "typeof Worker": "undefined",
    "(Deno.exit(1), 'still here')": "still here",
  };
  for (const [expression, outcome] of Object.entries(outcomes))
    expect(await run(sandbox, expression)).toContain(outcome);
});

test("the containers' names for this machine lead to the app and to the caller's sandbox", async ({
  sandbox,
}) => {
  const app = await startEndpoint(json("hello"));
  await sandbox.sql("insert into notes values ('mine')");
  const fetched = (request: string) =>
    run(sandbox, `(await fetch(${request})).json()`);
  for (const host of [
    "kong:8000",
    "supabase_kong_app:8000",
    "host.docker.internal:54321",
  ])
    expect(await fetched(`'http://${host}/rest/v1/notes'`)).toEqual([
      { body: "mine" },
    ]);
  expect(
    await fetched(
      `new Request('http://host.docker.internal:${app.port}', { method: 'PUT', body: 'hi' })`,
    ),
  ).toBe("hello");
  await fetched(
    `'http://localhost:${app.port}', new Request('http://a', { method: 'PUT', body: 'hi' })`,
  );
  const headers = {
    "user-agent": expect.stringContaining(sandbox.userAgentTag),
  };
  const sent = { method: "PUT", body: "hi", headers };
  expect(app.requests).toMatchObject([sent, sent]);
});

test("a Node server gets a free port, whichever it asks for", async ({
  sandbox,
}) => {
  const answer = await call(sandbox, "node/a", {
    headers: { apikey: sandbox.anonKey },
  });
  expect(await answer.text()).toBe("/node/a");
});
