import { expect, test } from "vitest";
import { Workspace, type Files } from "../harness/index.js";

const settingsOf = async ({ apiUrl }: { apiUrl: string }) =>
  (await fetch(`${apiUrl}/auth/v1/settings`)).json();

/** What `check` says of a project, as `file: message`. */
async function problems(files: Files): Promise<string[]> {
  const { stdout } = await new Workspace(files).run(["check", "--json"]);
  return JSON.parse(stdout).problems.map(
    ({ file, message }: Record<string, string>) => `${file}: ${message}`,
  );
}

test.for(["config.jsonc", "config.json"])(
  "%s is read in place of config.toml, and reloaded",
  async (file) => {
    const config = (enabled: boolean) => `\uFEFF{\r
    "$schema": "https://supabase.com/schemas/config/v1.json",
    // A comment, /* and another. */
    "auth": { "jwt_issuer": null, "email": { "enabled": ${enabled}, "enable_signup": true, }, },
  }`;
    const workspace = new Workspace({
      [file]: config(false),
      "config.toml": "auth.enable_signup = false",
    });
    const server = await workspace.serve();
    expect(await settingsOf(server)).toMatchObject({
      external: { email: false },
      disable_signup: false,
    });
    await expect.poll(server.output).toContain(`${file} takes precedence`);
    workspace.writeProject({ [file]: config(true) });
    await expect
      .poll(() => settingsOf(server))
      .toMatchObject({ external: { email: true } });
  },
);

test.for<[Files, string]>([
  [{ "config.jsonc": '{\n"api": {}\n"db": {}}' }, "config.jsonc:2"],
  [{ "config.jsonc": "[]" }, "must hold a JSON object"],
  [
    { "config.jsonc": '{"api": {"port": "x"}}' },
    "config.jsonc: api.port must be",
  ],
  [{ "config.json": "{}", "config.jsonc": "{}" }, "Keep one"],
])("%j stops the start", async ([files, message]) => {
  await expect(new Workspace(files).serve()).rejects.toThrow(message);
});

test("an unknown key is named, with the nearest known one", async () => {
  expect(
    await problems({
      "config.toml": `
        zebra = 1
        realtime = false
        [auth]
        enable_singup = false
        enable_confirmations = true
        [auth.hook.send_mail]
        [functions.hello]
        verifyJwt = false`,
      "emulator.toml": "[limit]\nsockets = 3",
    }),
  ).toEqual([
    "config.toml: auth.enable_confirmations is not a known key. Did you mean auth.email.enable_confirmations?",
    "config.toml: auth.enable_singup is not a known key. Did you mean auth.enable_signup?",
    "config.toml: auth.hook.send_mail is not a known key. Did you mean auth.hook.send_email?",
    "config.toml: functions.hello.verifyJwt is not a known key. Did you mean functions.hello.verify_jwt?",
    "config.toml: realtime is passed over: it must be a table.",
    "config.toml: zebra is not a known key.",
    "emulator.toml: limit is not a known key. Did you mean limits?",
  ]);
});

test("a key without effect is named, unless it has its default or its table is off", async () => {
  expect(
    await problems({
      "config.toml": `
        api.tls.enabled = true
        db.settings.work_mem = "4MB"
        db.shadow_port = 54320
        db.pooler = { enabled = false, port = 1 }
        db.vault = {}
        remotes.staging.auth.site_url = "https://staging.invalid"
        studio.openai_api_key = "env(OPENAI_API_KEY)"
        auth.external.google = { enabled = true, client_id = "a", secret = "b" }`,
    }),
  ).toEqual([
    "config.toml: api.tls.enabled, db.settings.work_mem have no effect in the emulator.",
  ]);
});

test.for([
  ["[inbucket]\nport = 1", "inbucket is now named local_smtp"],
  ["[auth.external.slack]", "auth.external.slack is now named slack_oidc"],
  [
    "[auth.third_party.clerk]\nenabled = true",
    "auth.third_party.clerk.domain must be set",
  ],
  [
    '[auth.hook.send_sms]\nenabled = true\nuri = "https://a.invalid"',
    "auth.hook.send_sms.secrets must be v1,whsec_",
  ],
  ['db.vault.key = "encrypted:AAAA"', "DOTENV_PRIVATE_KEY is not set"],
])(
  "%j loads, with a warning that the CLI refuses it",
  async ([config, complaint]) => {
    const found = await problems({ "config.toml": config! });
    expect(found).toEqual([expect.stringContaining(complaint!)]);
    expect(found[0]).toContain("The Supabase CLI refuses this.");
  },
);

test("WebAuthn settings that no ceremony could pass are named", async () => {
  const config =
    'auth.passkey.enabled = true\nauth.webauthn.rp_id = "127.0.0.1"';
  expect(await problems({ "config.toml": config })).toEqual([
    expect.stringMatching(/rp_origins must be set.*CLI refuses this/),
    expect.stringContaining("rp_display_name is not set"),
    expect.stringContaining("rp_id is an IP address"),
  ]);
});

test("a factor that can be enrolled and not verified is named", async () => {
  const config = "auth.mfa.totp.enroll_enabled = true";
  expect(await problems({ "config.toml": config })).toEqual([
    expect.stringMatching(
      /totp.enroll_enabled needs verify_enabled.*CLI refuses this/,
    ),
  ]);
});

test("local_smtp names the sender", async () => {
  const config = '[local_smtp]\nadmin_email = "desk@example.com"';
  const server = await new Workspace({ "config.toml": config }).serve();
  await server.anon().auth.signInWithOtp({ email: "asha@example.com" });
  const mail = await fetch(`${server.status.mail_url}/api/v1/message/latest`);
  expect(await mail.json()).toMatchObject({
    From: { Address: "desk@example.com" },
  });
});

test("a secret that dotenvx's library encrypted is read with any of the keys", async () => {
  const sealed =
    "encrypted:BBPwE3F25mwKNNaRK7S30wsxRnsrnf/GKqKh8/Qk2mfhrYniGYM8wzMPeJmRo9i1geZy/sIatJqPoavZwgKarxOJhABt3m8MJktp5XOP3daCeTPlLl0iS6B1DKiZzocrsgeFOv5Z7Ug/69xijWzHJLWGNOb1xj76KD2P";
  const key =
    "324205e9b864e3dd55653ccc2cba36d4cb18b7acf46e60c780b4fe7915a61b35";
  const server = await new Workspace({
    "config.toml": `[db.vault]\nwritten = "${sealed}"\nnamed = "env(SEALED)"`,
    ".env": `SEALED=${sealed}\nDOTENV_PRIVATE_KEY_LOCAL=${"1".repeat(64)},${key}`,
  }).serve();
  expect(
    await server.sql(
      "select decrypted_secret as text from vault.decrypted_secrets",
    ),
  ).toEqual([{ text: "sk_live_नमस्ते" }, { text: "sk_live_नमस्ते" }]);
});

test("a folder in schema_paths or sql_paths stands for the SQL files in it", async () => {
  const seed = (name: string) => `insert into seeds (name) values ('${name}');`;
  const server = await new Workspace({
    "config.toml": `
      db.migrations.schema_paths = ["./database/"]
      db.seed.sql_paths = ["./seeds/z.sql", "./seeds", "./more/*"]`,
    "database/tables/seeds.sql": "create table seeds (id serial, name text);",
    "seeds/z.sql": seed("z"),
    "seeds/b.sql": seed("b"),
    "seeds/a/deep.sql": seed("deep"),
    "seeds/README.md": "Not SQL.",
    "more/one/c.sql": seed("c"),
  }).serve();
  expect(
    await server.sql("select array_agg(name order by id) as names from seeds"),
  ).toEqual([{ names: ["z", "deep", "b", "c"] }]);
});

test("the demo's sign-in mail shows the code that its app asks for", async () => {
  const server = await new Workspace().serve({ data: undefined });
  await server.anon().auth.signInWithOtp({ email: "owner@example.com" });
  const { text, code, link } = await server.waitForMessage("owner@example.com");
  expect(text).toContain(`Your code is ${code}`);
  expect(link).toContain("type=magiclink");
});

test("the services report the versions that the Supabase CLI pins", async () => {
  const { apiUrl } = await new Workspace({ "config.toml": "" }).serve();
  const get = async (path: string) => (await fetch(apiUrl + path)).text();
  expect(await get("/auth/v1/health")).toContain('"version":"v2.199.0"');
  expect(await get("/rest/v1/")).toContain('"version":"16.6"');
  expect(await get("/storage/v1/version")).toBe("1.103.0");
});
