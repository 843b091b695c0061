import { createPrivateKey, createPublicKey, sign } from "node:crypto";
import type { Sandbox } from "supabase-emulator";
import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import { call, claimsOf } from "./api.js";

const test = testOn({
  "config.toml": `
    [auth]
    site_url = "https://app.test"
    web3.solana.enabled = true
    web3.ethereum.enabled = true`,
});

const ISSUED = "2030-01-01T00:00:00Z";

/** The account of the private key 1. The signature is viem's. */
const ethereum = {
  address: "0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf",
  signature:
    "0xd33273d2b304b3ebeb81dd179477631521100c873c20d9b7075e470c8af003e8324fdce9cefbdf141e13cba47321d0befdeeb5ef5711ded493f84fb6c2e7403e1b",
} as const;

const solanaKey = createPrivateKey({
  key: Buffer.from(`302e020100300506032b657004220420${"07".repeat(32)}`, "hex"),
  format: "der",
  type: "pkcs8",
});
const solanaPublic = Buffer.from(
  createPublicKey(solanaKey).export({ format: "jwk" }).x!,
  "base64url",
);
const SOLANA_ADDRESS = "GmaDrppBC7P5ARKV8g3djiwP89vz1jLK23V2GBjuAEGB";

const text = (chain: string, address: string, ...fields: string[]) =>
  [
    `app.test wants you to sign in with your ${chain} account:`,
    ...[address, "", "नमस्ते", "", "URI: https://app.test/in", "Version: 1"],
    ...fields,
    `Issued At: ${ISSUED}`,
  ].join("\n");

const grant = (sandbox: Sandbox, body: object) =>
  call(sandbox, "POST /token?grant_type=web3", body);

const asSolana = (
  sandbox: Sandbox,
  message: string,
  signed = Buffer.from(message),
) =>
  grant(sandbox, {
    chain: "solana",
    message,
    signature: sign(null, signed, solanaKey).toString("base64"),
  });

test("an Ethereum address is one user, who has no email", async ({
  sandbox,
}) => {
  await sandbox.setClock(ISSUED);
  const { address, signature } = ethereum;
  const message = text("Ethereum", address, "Chain ID: 1");
  const signIn = (message: string) =>
    sandbox
      .anon()
      .auth.signInWithWeb3({ chain: "ethereum", message, signature });
  const [first, second] = await Promise.all([signIn(message), signIn(message)]);
  expect(first.data.user).toMatchObject({
    id: second.data.user!.id,
    email: "",
    app_metadata: { provider: "web3" },
    user_metadata: {
      custom_claims: {
        address,
        chain: "ethereum",
        network: "1",
        statement: "नमस्ते",
      },
    },
    identities: [{ id: `web3:ethereum:${address}` }],
  });
  expect(claimsOf(first.data.session?.access_token).amr).toMatchObject([
    { method: "web3" },
  ]);
  expect((await signIn(message.replace("ID: 1", "ID: 2"))).error?.message).toBe(
    "Signature does not match address in message",
  );
  // The same signature with `s` negated, and so the other recovery id.
  const order =
    0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
  const s = order - BigInt(`0x${signature.slice(66, 130)}`);
  const mirrored =
    signature.slice(0, 66) +
    s.toString(16) +
    (signature.endsWith("1b") ? "1c" : "1b");
  expect(
    await grant(sandbox, { chain: "ethereum", message, signature: mirrored }),
  ).toMatchObject({ user: { id: first.data.user!.id } });
  await sandbox.sql("update auth.users set banned_until = now() + '1 day'");
  expect((await signIn(message)).error?.code).toBe("user_banned");
});

test("a Solana message is signed plainly, or in a hardware wallet's envelope", async ({
  sandbox,
}) => {
  await sandbox.setClock(ISSUED);
  const message = text("Solana", SOLANA_ADDRESS);
  const bytes = Buffer.from(message);
  const envelope = Buffer.concat([
    Buffer.from(
      `\xffsolana offchain\0${"app.test".padEnd(32, "\0")}\0\x01`,
      "latin1",
    ),
    solanaPublic,
    Buffer.from([bytes.length, bytes.length >> 8]),
    bytes,
  ]);
  const { user } = await asSolana(sandbox, message);
  expect((await asSolana(sandbox, message, envelope)).user.id).toBe(user.id);
  expect((await asSolana(sandbox, message, Buffer.from("other"))).error).toBe(
    "invalid_grant",
  );
  await sandbox.advanceClock(601);
  expect((await asSolana(sandbox, message)).error_description).toBe(
    "Solana message was issued too long ago",
  );
});

test("a message must be well formed, for this site and for now", async ({
  sandbox,
}) => {
  await sandbox.setClock("2030-01-01T00:02:00Z");
  const good = text("Solana", SOLANA_ADDRESS);
  for (const [from, to, refusal] of [
    ["Solana", "Bitcoin", "siws: message first line does not end in"],
    ["app.test", "127.0.0.1", "domain in first line of message is not valid"],
    [SOLANA_ADDRESS, "0x", "not in base58 format"],
    ["Version: 1", "Version: 2", 'expected 1 got "2"'],
    ["Version: 1", "Version", "unparsable line at index 6"],
    ["Version: 1", "$&\nChain ID: 1", "Chain ID is not valid"],
    [
      "Version: 1",
      "$&\nResources:\n- terms",
      "Resource at position 0 has invalid URI",
    ],
    [ISSUED, "2030-01-01 00:00Z", "Issued At is not a valid ISO8601 timestamp"],
    ["https:", "http:", "URI which does not use HTTPS"],
    ["//app.test", "//other.test", "signed for another app"],
    ["//app.test", "//APP.test", "signed for another app"],
    ["//app.test", "//app.test:443", "signed for another app"],
    ["https://app.test", "https://2130706433", "signed for another app"],
    ["https://app.test", "https://127.1", "signed for another app"],
    ["app.test", "other.test", "Domain that does not match"],
    [ISSUED, "2030-01-01T00:13:00Z", "issued too far in the future"],
    [
      ISSUED,
      "$&\nNot Before: 2030-01-01T00:05:00Z",
      "becomes valid in the future",
    ],
    [ISSUED, "$&\nExpiration Time: 2030-01-01T00:01:00Z", "is expired"],
    [
      ISSUED,
      "$&\nExpiration Time: 2029-01-01T00:00:00Z",
      "Issued At is after Expiration Time",
    ],
  ] as const) {
    const answer = await asSolana(sandbox, good.replace(from, to));
    expect(answer.message ?? answer.error_description).toContain(refusal);
  }
  expect((await grant(sandbox, { chain: "bitcoin" })).code).toBe(
    "web3_unsupported_chain",
  );
  expect(await sandbox.sql("select from auth.users")).toEqual([]);
});

test("a message with one letter changed is refused, or signs in its own address", async ({
  sandbox,
}) => {
  await sandbox.setClock(ISSUED);
  const good = text("Solana", SOLANA_ADDRESS);
  for (let at = 0; at < good.length; at += 9) {
    const letter = "\n: -é0"[(at % 7) % 6];
    const answer = await asSolana(
      sandbox,
      good.slice(0, at) + letter + good.slice(at + 1),
    );
    if (answer.status === 400) continue;
    expect(answer.user.identities).toMatchObject([
      { id: `web3:solana:${SOLANA_ADDRESS}` },
    ]);
  }
});
