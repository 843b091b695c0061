import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { connect } from "node:net";
import { describe, expect } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { hasLinks } from "../harness/system.js";
import { rawGet } from "./http.js";
import { project } from "./notes.js";

const test = testOn(project);

test("the keys are the Supabase CLI's", async ({ emulator, sandbox }) => {
  expect(emulator.anonKey.split(".")[2]).toBe(
    "CRXP1A7WOeoJeXxjNni43kdQwgnWNReilDMblYTn_I0",
  );
  const { publishable_key, secret_key } = emulator.status;
  for (const [key, rows] of [
    [publishable_key, 0],
    [secret_key, 1],
  ] as const) {
    const headers = { apikey: key, authorization: `Bearer ${key}` };
    const answer = await fetch(`${sandbox.apiUrl}/rest/v1/notes`, { headers });
    expect(await answer.json()).toHaveLength(rows);
  }
});

test("a preflight allows what it asks for", async ({ emulator }) => {
  const { status, headers } = await fetch(`${emulator.apiUrl}/auth/v1/token`, {
    method: "OPTIONS",
    headers: {
      origin: "http://localhost:3000",
      "access-control-request-method": "POST",
      "access-control-request-headers": "apikey,x-mine",
    },
  });
  expect(status).toBe(200);
  expect(headers.get("access-control-allow-origin")).toBe("*");
  expect(headers.get("access-control-allow-headers")).toBe("apikey,x-mine");
});

describe("who may connect", () => {
  test("the control API needs the service key", async ({ emulator }) => {
    const withKey = async (apikey: string) =>
      (await rawGet(emulator.apiUrl, "/_emulator/v1/clock", { apikey })).status;
    const { anon_key, service_role_key, secret_key } = emulator.status;
    expect(
      await Promise.all(
        ["", anon_key, service_role_key, secret_key].map(withKey),
      ),
    ).toEqual([401, 401, 200, 200]);
  });

  for (const foreign of [
    { origin: "https://example.com" },
    { origin: "http://localhost:1" },
    { origin: "null" },
    { host: "example.com" },
    { host: "127.0.0.1.example.com" },
    { host: "localhost.example.com:54321" },
  ]) {
    test(`only the services answer ${JSON.stringify(foreign)}`, async ({
      emulator,
      sandbox,
    }) => {
      const headers = { apikey: emulator.serviceRoleKey, ...foreign };
      const status = async (path: string, origin = emulator.apiUrl) =>
        (await rawGet(origin, path, headers)).status;
      expect(await status("/_emulator/v1/clock")).toBe(403);
      expect(await status(`/sandbox/${sandbox.id}/_emulator/v1/clock`)).toBe(
        403,
      );
      expect(await status("/_emulator/status.json")).toBe(403);
      expect(await status("/_emulator/")).toBe(403);
      expect(await status("/api/v1/messages", emulator.status.mail_url)).toBe(
        403,
      );
      expect(await status("/auth/v1/health")).toBe(200);
    });
  }

  // On Linux all of 127/8 is loopback, so a second address stands in for the network's.
  test.runIf(process.platform === "linux")(
    "--host opens only the API's port, and warns",
    async ({ emulator }) => {
      const listens = (url: string) =>
        new Promise((tell) => {
          const socket = connect(Number(new URL(url).port), "127.0.0.2");
          socket
            .on("connect", () => tell(Boolean(socket.end())))
            .on("error", () => tell(false));
        });
      const ports = ({ api_url, db_url, mail_url }) =>
        Promise.all([api_url, db_url, mail_url].map(listens));
      expect(await ports(emulator.status)).toEqual([false, false, false]);
      const open = await new Workspace({ "config.toml": "" }).serve({
        args: ["--host", "0.0.0.0"],
      });
      expect(await ports(open.status)).toEqual([true, false, false]);
      await expect.poll(open.output).toContain("public default keys");
    },
  );
});

describe("limits", () => {
  test("a long URL is refused", async ({ emulator }) => {
    const get = async (length: number) =>
      (await fetch(`${emulator.apiUrl}/auth/v1/health?a=${"a".repeat(length)}`))
        .status;
    expect([await get(30_000), await get(40_000)]).toEqual([200, 414]);
  });

  test("a large body is refused by each service", async () => {
    const workspace = new Workspace({
      "emulator.toml": '[limits]\nbody_size = "1KiB"',
      "migrations/1_t.sql": "create table t (a text)",
    });
    const { apiUrl, serviceRoleKey } = await workspace.serve();
    const headers = {
      apikey: serviceRoleKey,
      authorization: `Bearer ${serviceRoleKey}`,
      "content-type": "application/json",
    };
    const body = JSON.stringify({ a: "a".repeat(2000) });
    for (const path of [
      "rest/v1/t",
      "auth/v1/signup",
      "realtime/v1/api/broadcast",
      "_emulator/v1/sql",
    ]) {
      const answer = await fetch(`${apiUrl}/${path}`, {
        method: "POST",
        headers,
        body,
      });
      expect([path, answer.status]).toEqual([path, 413]);
    }
  });

  test("an endless statement is stopped", async () => {
    const server = await new Workspace({
      "emulator.toml": '[limits]\nstatement_time = "500ms"',
    }).serve();
    await expect(
      server.sql("do $$ begin loop end loop; end $$"),
    ).rejects.toMatchObject({ code: "57014" });
    expect(await server.sql("select 1 as alive")).toEqual([{ alive: 1 }]);
  });

  test("no odd request stops the server", async ({ emulator, sandbox }) => {
    const prefixes = [
      "rest/v1",
      "rest/v1/rpc",
      "auth/v1",
      "auth/v1/admin/users",
      "storage/v1/object",
      "realtime/v1",
      "functions/v1",
      "_emulator",
      "_emulator/v1/snapshots",
    ];
    const tails = [
      "",
      "/",
      "/%",
      "/%00",
      "/%ff%fe",
      "//?=&&=%",
      "/%F0%9F%92%A5?select=((((",
      "/notes",
    ];
    const bodies = [
      "",
      "{",
      "null",
      '{"a":"\\u0000"}',
      "[".repeat(5000),
      new Uint8Array([255, 0]),
    ];
    const headers = {
      apikey: emulator.serviceRoleKey,
      authorization: `Bearer ${emulator.serviceRoleKey}`,
      "content-type": "application/json",
    };
    for (const prefix of prefixes) {
      for (const tail of tails) {
        const url = `${sandbox.apiUrl}/${prefix}${tail}`;
        const requests = [
          { method: "GET" },
          ...bodies.map((body) => ({ method: "POST", body })),
        ];
        await Promise.all(
          requests.map(async (init) =>
            (await fetch(url, { ...init, headers })).text(),
          ),
        );
      }
    }
    expect((await fetch(`${emulator.apiUrl}/auth/v1/health`)).status).toBe(200);
    expect(emulator.output()).not.toContain("panicked");
  });
});

test("--site serves an app, its routes, and nothing around it", async () => {
  const workspace = new Workspace({ "config.toml": "" });
  workspace.write({
    "dist/index.html": "page",
    "dist/a b.js": "script",
    "dist/.env": "hidden",
    "secret.txt": "outside",
  });
  const link = (name: string, target: string) =>
    symlinkSync(target, join(workspace.path, "dist", name));
  if (hasLinks) {
    link("inside.js", "a b.js");
    link("outside.txt", "../secret.txt");
    link("up", "..");
  }
  const { apiUrl, status } = await workspace.serve({ site: "dist" });
  if (hasLinks)
    expect((await rawGet(apiUrl, "/inside.js")).body).toBe("script");
  expect(status.site_url).toBe(apiUrl);
  expect((await rawGet(apiUrl, "/")).body).toBe("page");
  expect((await rawGet(apiUrl, "/notes/7")).body).toBe("page");
  expect(
    (await fetch(`${apiUrl}/a%20b.js`)).headers.get("content-type"),
  ).toContain("javascript");
  for (const path of [
    "/gone.js",
    "/.well-known/openid-configuration/auth/v1",
    "/.env",
    "/../secret.txt",
    "/outside.txt",
    "/up/secret.txt",
    "/%2e%2e%2fsecret.txt",
    `/${workspace.path}/secret.txt`,
  ])
    expect([path, (await rawGet(apiUrl, path)).status]).toEqual([path, 404]);
});
