import { generateKeyPairSync, sign } from "node:crypto";
import { expect, test as plainTest } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { join } from "../realtime/listeners.js";
import { call, claimsOf } from "./api.js";

const { publicKey, privateKey } = generateKeyPairSync("rsa", {
  modulusLength: 2048,
});

const test = testOn({
  "config.toml": `
    [auth.third_party.clerk]
    enabled = true
    domain = "example.clerk.accounts.dev"
    [storage.buckets.files]`,
  "emulator.toml": 'third_party_keys = "clerk.json"',
  "clerk.json": JSON.stringify({
    keys: [{ ...publicKey.export({ format: "jwk" }), kid: "ins_1" }],
  }),
  "migrations/1_notes.sql": `
    create table notes (owner text default auth.jwt() ->> 'sub');
    alter table notes enable row level security;
    create policy own on notes to authenticated using (owner = auth.jwt() ->> 'sub');
    create policy own on storage.objects to authenticated using (owner_id = auth.jwt() ->> 'sub');
    create policy own on realtime.messages to authenticated using (realtime.topic() = auth.jwt() ->> 'sub');`,
});

test("a minted token is good for REST, storage and realtime, but not for Auth", async ({
  sandbox,
}) => {
  const token = await sandbox.thirdPartyToken({ sub: "user_2a" });
  expect(claimsOf(token).iss).toBe("https://example.clerk.accounts.dev");
  const client = sandbox.anon({ accessToken: async () => token });
  expect((await client.from("notes").insert({}).select()).data).toEqual([
    { owner: "user_2a" },
  ]);
  expect(
    (await client.storage.from("files").upload("a", "a")).error,
  ).toBeNull();
  await client.realtime.setAuth(token);
  await join(client.channel("user_2a", { config: { private: true } }));

  const admin = await sandbox.thirdPartyToken({ role: "service_role" });
  expect(
    await call(sandbox, "GET /admin/users", undefined, admin),
  ).toMatchObject({ status: 403, code: "bad_jwt" });
  const { keys } = await call(sandbox, "GET /.well-known/jwks.json");
  expect(keys).toHaveLength(1);
});

test("a token without the role claim is anon's", async ({ sandbox }) => {
  const token = await sandbox.thirdPartyToken({ sub: "user_2a", role: null });
  const client = sandbox.anon({ accessToken: async () => token });
  expect((await client.from("notes").insert({})).status).toBe(401);
});

test("the provider's own token is good once its keys are saved", async ({
  sandbox,
}) => {
  const insertWith = async (kid: string) => {
    const message = [
      { alg: "RS256", kid },
      { sub: "user_2b", role: "authenticated" },
    ]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    const token = `${message}.${sign("sha256", Buffer.from(message), privateKey).toString("base64url")}`;
    const client = sandbox.anon({ accessToken: async () => token });
    return (await client.from("notes").insert({})).status;
  };
  expect([await insertWith("ins_1"), await insertWith("ins_2")]).toEqual([
    201, 401,
  ]);
});

plainTest.for([
  [
    'firebase = { enabled = true, project_id = "p" }',
    "https://securetoken.google.com/p",
  ],
  [
    'auth0 = { enabled = true, tenant = "t", tenant_region = "us" }',
    "https://t.us.auth0.com",
  ],
  [
    'aws_cognito = { enabled = true, user_pool_id = "p", user_pool_region = "ap-south-1" }',
    "https://cognito-idp.ap-south-1.amazonaws.com/p",
  ],
  [
    'workos = { enabled = true, issuer_url = "https://w.invalid/c" }',
    "https://w.invalid/c",
  ],
  ["clerk = { enabled = false }", "config.toml enables no provider"],
])("with %s, minting gives %s", async ([provider, expected]) => {
  const config = `[auth.third_party]\n${provider}`;
  const server = await new Workspace({ "config.toml": config }).serve();
  const issuer = await server
    .thirdPartyToken({})
    .then((token) => claimsOf(token).iss, String);
  expect(issuer).toContain(expected);
});
