// Keys and secrets that a project brings.
import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

test("REST refuses the secret once the project has signing keys", async () => {
  const workspace = new Workspace({
    "migrations/1_t.sql": "create table t ()",
  });
  const server = await workspace.serve();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const withSecret = server.admin();
  expect((await withSecret.from("t").select()).error).toBeNull();

  workspace.writeProject({
    "keys.json": JSON.stringify([privateKey.export({ format: "jwk" })]),
    "config.toml": '[auth]\nsigning_keys_path = "./keys.json"',
  });
  await expect
    .poll(async () => (await withSecret.from("t").select()).error?.code)
    .toBe("PGRST301");
  expect((await withSecret.auth.admin.listUsers()).error).toBeNull();
  const headers = { apikey: server.status.secret_key };
  const answer = await fetch(`${server.apiUrl}/rest/v1/t`, { headers });
  expect(answer.status).toBe(200);
});

test("a change to any .env file that is read is reloaded", async () => {
  const workspace = new Workspace({
    "config.toml": '[auth]\npublishable_key = "env(KEY)"',
  });
  const { apiUrl } = await workspace.serve();
  workspace.write({ ".env.development.local": "KEY=sb_publishable_mine" });
  await expect
    .poll(async () => (await fetch(`${apiUrl}/_emulator/status.json`)).json())
    .toMatchObject({ publishable_key: "sb_publishable_mine" });
});
