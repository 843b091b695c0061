import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Workspace } from "../harness/index.js";
import { CLI_KEYS, read, S3, type Sent } from "./s3-client.js";
import { ASHA, DEED, RAVI, storageTest, stored } from "./setup.js";

const test = storageTest();
const FLAT = "/brochures/2026/flat.txt";

const completion = (...parts: [number, string | null][]): Sent => ({
  body: `<CompleteMultipartUpload>${parts
    .map(
      ([n, tag]) =>
        `<Part><PartNumber>${n}</PartNumber><ETag>${tag}</ETag></Part>`,
    )
    .join("")}</CompleteMultipartUpload>`,
});

const deletion = (...keys: string[]): Sent => ({
  body: `<Delete>${keys.map((key) => `<Object><Key>${key}</Key></Object>`).join("")}</Delete>`,
});

/** Begins an upload, and gives its path. */
async function begin(s3: S3, path: string, sent: Sent = {}): Promise<string> {
  const [id] = (await s3.send(`POST ${path}?uploads`, sent)).all("UploadId");
  return `${path}?uploadId=${id}`;
}

async function putPart(s3: S3, upload: string, number: number, body: string) {
  const answer = await s3.send(`PUT ${upload}&partNumber=${number}`, { body });
  return answer.headers.get("etag");
}

test("an object is put, read, copied and deleted", async ({ sandbox }) => {
  const s3 = new S3(sandbox);
  const key = "a b&(c)+.html";
  const path = `/new/${encodeURIComponent(key)}`;
  const headers = { "content-type": "text/html", "x-amz-meta-city": "Pune" };
  await s3.send("PUT /new");
  const put = await s3.send(`PUT ${path}`, { headers, body: "hello" });
  const etag = '"5d41402abc4b2a76b9719d911017c592"';
  expect(put.headers.get("etag")).toBe(etag);
  expect(await stored(sandbox, encodeURIComponent(key), "new")).toBe("hello");
  expect((await s3.send("GET /new")).all("Key")).toEqual(["a b&amp;(c)+.html"]);

  const part = await s3.send(`GET ${path}`, {
    headers: { range: "bytes=1-2" },
  });
  expect([part.status, part.text]).toEqual([206, "el"]);
  expect(Object.fromEntries(part.headers)).toMatchObject({
    ...headers,
    "content-range": "bytes 1-2/5",
    "content-security-policy": "sandbox allow-scripts",
  });
  const unchanged = { headers: { "if-none-match": etag } };
  expect((await s3.send(`GET ${path}`, unchanged)).status).toBe(304);

  const copy = { "x-amz-copy-source": path, "x-amz-meta-city": "Goa" };
  const cities = [];
  for (const directive of ["COPY", "REPLACE"]) {
    const headers = { ...copy, "x-amz-metadata-directive": directive };
    await s3.send("PUT /new/copy", { headers });
    cities.push(
      (await s3.send("HEAD /new/copy")).headers.get("x-amz-meta-city"),
    );
  }
  expect(cities).toEqual(["Pune", "Goa"]);

  expect((await s3.send("DELETE /new")).code).toBe("BucketNotEmpty");
  await s3.send(`DELETE ${path}`);
  const deleted = await s3.send("POST /new?delete", deletion("copy", "none"));
  expect(deleted.all("Key")).toEqual(["copy", "none"]);
  expect((await s3.send("DELETE /new")).status).toBe(204);
});

test("refusals have S3's codes, and change nothing", async ({ sandbox }) => {
  const s3 = new S3(sandbox);
  const before = (await s3.send(`GET ${FLAT}`)).text;
  const header = (name: string, value: string) => ({
    headers: { [name]: value },
  });
  const stale = {
    "x-amz-copy-source": FLAT,
    "x-amz-copy-source-if-match": "x",
  };
  const cases: [string, Sent, number, string][] = [
    ["GET /none", {}, 404, "NoSuchBucket"],
    ["DELETE /none/a", {}, 404, "NoSuchBucket"],
    ["GET /homes/none", {}, 404, "NoSuchKey"],
    ["PUT /homes", {}, 409, "BucketAlreadyOwnedByYou"],
    ["PUT /homes/a%25", {}, 400, "InvalidKey"],
    ["PUT /photos/a", { body: "a" }, 415, "InvalidMimeType"],
    ["PUT /homes/a", { body: "a".repeat(2 ** 21 + 1) }, 413, "EntityTooLarge"],
    ["PUT /homes/a", { headers: stale }, 412, "PreconditionFailed"],
    [`GET ${FLAT}`, header("if-match", '"x"'), 412, "PreconditionFailed"],
    [`GET ${FLAT}`, header("range", "bytes=999-"), 416, "InvalidRange"],
    [`DELETE ${FLAT}?versionId=1`, {}, 409, "NotSupported"],
    [`PUT ${FLAT}?tagging`, { body: "<Tagging/>" }, 409, "NotSupported"],
    ["DELETE /homes?cors", {}, 409, "NotSupported"],
    ["PUT /homes?versioning", {}, 409, "FeatureNotEnabled"],
    ["GET /homes?max-keys=-1", {}, 400, "InvalidRequest"],
    [
      "GET /homes?list-type=2&continuation-token=x",
      {},
      400,
      "InvalidParameter",
    ],
    ["POST /homes?delete", { body: "<a>".repeat(99_999) }, 400, "MalformedXML"],
    ["PUT /homes/a?uploadId=x&partNumber=0", {}, 400, "InvalidRequest"],
    ["PUT /homes/a?uploadId=x&partNumber=1", {}, 404, "NoSuchUpload"],
  ];
  for (const [line, sent, ...expected] of cases) {
    const { status, code } = await s3.send(line, sent);
    expect([line, status, code]).toEqual([line, ...expected]);
  }
  expect((await s3.send(`GET ${FLAT}`)).text).toBe(before);
  expect((await s3.send("GET /homes?list-type=2")).all("KeyCount")).toEqual([
    "0",
  ]);
});

test("only the right keys and regions sign", async ({ sandbox }) => {
  const user = (await S3.as(sandbox, ASHA)).keys;
  for (const [keys, code] of [
    [{ region: "us-east-1" }, undefined],
    [{ region: "ap-south-1" }, "SignatureDoesNotMatch"],
    [{ secret: "wrong" }, "SignatureDoesNotMatch"],
    [{ id: "wrong" }, "AccessDenied"],
    [{ token: user.token }, "AccessDenied"],
    [{ ...user, token: `${user.token}x` }, "AccessDenied"],
  ] as const) {
    const answer = await new S3(sandbox, { ...CLI_KEYS, ...keys }).send(
      "GET /",
    );
    expect([keys, answer.code]).toEqual([keys, code]);
  }
  const unsigned = await fetch(`${sandbox.apiUrl}/storage/v1/s3${FLAT}`, {
    headers: { authorization: `Bearer ${sandbox.serviceRoleKey}` },
  });
  expect((await read(unsigned)).all("Message")).toEqual(["Missing signature"]);
});

test("a user's token cannot reach another's object", async ({ sandbox }) => {
  const [asha, ravi] = [await S3.as(sandbox, ASHA), await S3.as(sandbox, RAVI)];
  const [deed, own] = [`/homes/${DEED}`, `/homes/${RAVI}/mine`];
  await asha.send(`PUT ${deed}`, { body: "Asha's" });
  const [hers, his] = [await begin(asha, deed), await begin(ravi, own)];
  const copyOf = (path: string) => ({ headers: { "x-amz-copy-source": path } });
  await ravi.send(`PUT ${own}`, { body: "Ravi's" });
  const cases: [string, Sent, number][] = [
    [`GET ${deed}`, {}, 404],
    [`HEAD ${deed}`, {}, 404],
    [`GET ${deed}?tagging`, {}, 404],
    [
      `GET ${deed}?attributes`,
      { headers: { "x-amz-object-attributes": "ETag" } },
      404,
    ],
    [`PUT ${own}`, copyOf(deed), 404],
    [`PUT ${his}&partNumber=1`, copyOf(deed), 404],
    [`PUT ${deed}`, { body: "x" }, 403],
    [`PUT ${deed}`, copyOf(own), 403],
    [`DELETE ${deed}`, {}, 403],
    [`POST ${deed}?uploads`, {}, 403],
    [`PUT ${hers}&partNumber=1`, { body: "x" }, 403],
    [`POST ${hers}`, {}, 403],
    [`DELETE ${hers}`, {}, 403],
    [`POST ${hers.replace(deed, own)}`, {}, 404],
    ["PUT /his", {}, 403],
    ["DELETE /photos", {}, 404],
  ];
  for (const [line, sent, status] of cases)
    expect([line, (await ravi.send(line, sent)).status]).toEqual([
      line,
      status,
    ]);
  expect((await fetch(ravi.presign(`GET ${deed}`))).status).toBe(404);
  const posted = await ravi.post(
    "homes",
    [{ bucket: "homes" }, { key: DEED }],
    { key: DEED },
    "x",
  );
  expect(posted.all("Message")[0]).toContain("row-level security");
  expect((await ravi.send("POST /homes?delete", deletion(DEED))).code).toBe(
    "AccessDenied",
  );
  expect((await ravi.send("GET /homes")).all("Key")).toEqual([`${RAVI}/mine`]);
  expect((await ravi.send("GET /homes?uploads")).all("Key")).toEqual([]);
  expect(await (await fetch(asha.presign(`GET ${deed}`))).text()).toBe(
    "Asha's",
  );
  expect((await sandbox.requests())[0]).toMatchObject({
    role: "authenticated",
    user_id: (await sandbox.session(ASHA)).user.id,
  });
});

test("a presigned URL does one thing, until it expires", async ({
  sandbox,
}) => {
  const s3 = new S3(sandbox);
  const url = s3.presign("PUT /homes/a");
  const put = async (url: string, headers = {}) =>
    (await read(await fetch(url, { method: "PUT", body: "a", headers }))).code;
  expect(await put(url)).toBeUndefined();
  expect(await put(url.replace("/homes/a", "/homes/b"))).toBe(
    "SignatureDoesNotMatch",
  );
  expect(await put(url, { "x-amz-copy-source": FLAT })).toBe("AccessDenied");
  const download = await fetch(
    s3.presign("GET /homes/a?response-content-disposition=attachment"),
  );
  expect(download.headers.get("content-disposition")).toBe("attachment");
  await sandbox.advanceClock(61);
  expect(await put(url)).toBe("ExpiredToken");
});

test("a form is held to its policy", async ({ sandbox }) => {
  const conditions = [
    { bucket: "homes" },
    ["starts-with", "$key", "in/"],
    ["content-length-range", 2, 4],
  ];
  const post = async (fields: object, content = "abc", bucket = "homes") =>
    (
      await new S3(sandbox).post(
        bucket,
        conditions,
        { key: "in/${filename}", ...fields },
        content,
      )
    ).code;
  expect([
    await post({ key: "out/a" }),
    await post({ "x-amz-meta-city": "Pune" }),
    await post({}, "abc", "brochures"),
    await post({}, "a"),
    await post({}, "abcde"),
    await post({ policy: btoa("{}") }),
  ]).toEqual([
    "AccessDenied",
    "AccessDenied",
    "AccessDenied",
    "EntityTooSmall",
    "EntityTooLarge",
    "SignatureDoesNotMatch",
  ]);
  expect(await post({ "x-ignore-me": "a" })).toBeUndefined();
  await sandbox.advanceClock(61);
  expect(await post({}, "late")).toBe("ExpiredToken");
  expect(await stored(sandbox, "in/deed.txt")).toBe("abc");
});

test("each kind of chunked body is decoded, and a damaged one is refused", async ({
  sandbox,
}) => {
  const s3 = new S3(sandbox);
  const chunks = ["he\r\n", "l".repeat(17), "o", ""];
  const content = chunks.join("");
  const put = (kind: string, damage = (body: string) => body) =>
    s3.send("PUT /homes/a", {
      headers: {
        "content-encoding": "aws-chunked",
        "x-amz-content-sha256": `STREAMING-${kind}`,
        "x-amz-decoded-content-length": `${content.length}`,
      },
      body(signature, sign) {
        const trailer = kind.endsWith("TRAILER")
          ? "x-amz-checksum-crc32:AAAA\r\n"
          : "";
        const framed = chunks.map((chunk) => {
          signature = sign(signature, chunk);
          const signed = kind.startsWith("AWS4")
            ? `;chunk-signature=${signature}`
            : "";
          return `${chunk.length.toString(16)}${signed}\r\n${chunk || trailer}\r\n`;
        });
        return damage(framed.join(""));
      },
    });
  const [signed, unsigned] = [
    "AWS4-HMAC-SHA256-PAYLOAD",
    "UNSIGNED-PAYLOAD-TRAILER",
  ];
  for (const kind of [signed, `${signed}-TRAILER`, unsigned]) {
    expect((await put(kind)).status).toBe(200);
    const { text, headers } = await s3.send("GET /homes/a");
    expect([text, headers.get("content-encoding")]).toEqual([content, null]);
    await s3.send("DELETE /homes/a");
  }
  expect((await put(signed, (body) => body.replace("he", "HE"))).code).toBe(
    "SignatureDoesNotMatch",
  );
  expect((await put(unsigned, (body) => `fffffffffffffffff${body}`)).code).toBe(
    "EntityTooLarge",
  );
  expect((await put(unsigned, (body) => body.slice(9))).code).toBe(
    "EntityTooSmall",
  );
  for (let cut = 1; cut < 70; cut += 4)
    expect((await put(unsigned, (body) => body.slice(0, -cut))).code).toBe(
      "InvalidRequest",
    );
  for (let round = 0, seed = 7; round < 20; round++) {
    seed = (seed * 48271) % 2147483647;
    const { status } = await put(signed, (body) => {
      const at = seed % body.length;
      return `${body.slice(0, at)}#${body.slice(at + (round % 2))}`;
    });
    expect([400, 403, 413], `seed ${seed}`).toContain(status);
  }
  expect((await s3.send("HEAD /homes/a")).status).toBe(404);
});

test("pages of any size give each key and folder once, in byte order", async ({
  sandbox,
}) => {
  const s3 = new S3(sandbox);
  const keys = ["B", "a b", "a.b", "a/1", "a/2/x", "a0", "b/1", "b/2", "c"];
  for (const key of keys) await s3.send(`PUT /homes/${key}`, { body: "" });
  for (const [query, expected] of [
    ["", keys],
    ["delimiter=/", ["B", "a b", "a.b", "a/", "a0", "b/", "c"]],
    ["delimiter=/&prefix=a/", ["a/1", "a/2/"]],
    ["delimiter=/&start-after=a0&encoding-type=url", ["b%2F", "c"]],
  ] as const)
    for (const size of [1, 3]) {
      const found = [];
      for (let token: string | undefined = ""; token !== undefined;) {
        const page = await s3.send(
          `GET /homes?list-type=2&max-keys=${size}&${query}&continuation-token=${encodeURIComponent(token)}`,
        );
        found.push(
          ...[...page.all("Key"), ...page.all("Prefix").slice(1)].sort(),
        );
        [token] = page.all("NextContinuationToken");
      }
      expect(found).toEqual(expected);
    }
  const old = await s3.send("GET /homes?delimiter=/&marker=a/&max-keys=2");
  expect([old.all("Key"), old.all("NextMarker")]).toEqual([["a0"], ["b/"]]);
});

test("parts are joined by number, and only as listed", async ({ sandbox }) => {
  const s3 = new S3(sandbox);
  await s3.send("PUT /homes/source", { body: "0123456789" });
  const headers = { "content-type": "text/csv", "x-amz-meta-city": "Pune" };
  const upload = await begin(s3, "/homes/a", { headers });
  const stale = await putPart(s3, upload, 2, "old");
  const [ten, two] = [
    await putPart(s3, upload, 10, "ten"),
    await putPart(s3, upload, 2, "two"),
  ];
  await putPart(s3, upload, 7, "unlisted");
  const copied = await s3.send(`PUT ${upload}&partNumber=3`, {
    headers: {
      "x-amz-copy-source": "homes/source",
      "x-amz-copy-source-range": "bytes=2-4",
    },
  });
  expect((await s3.send(`GET ${upload}`)).all("PartNumber")).toEqual([
    "2",
    "3",
    "7",
    "10",
  ]);
  expect((await s3.send("GET /homes?uploads")).all("Key")).toEqual(["a"]);
  const complete = async (...parts: [number, string | null][]) =>
    (await s3.send(`POST ${upload}`, completion(...parts))).code;
  expect([
    await complete([10, ten], [2, two]),
    await complete([2, stale]),
    await complete([1, two]),
    await complete([2, two], [3, copied.all("ETag")[0]!], [10, ten]),
    await complete([2, two]),
  ]).toEqual([
    "InvalidPartOrder",
    "InvalidChecksum",
    "MissingPart",
    undefined,
    "NoSuchUpload",
  ]);
  const whole = await s3.send("GET /homes/a");
  expect(whole.text).toBe("two234ten");
  expect(Object.fromEntries(whole.headers)).toMatchObject(headers);

  const small = await begin(s3, "/photos/a");
  const sent = [1, 2, 3].map((n) => putPart(s3, small, n, "x".repeat(500)));
  expect((await Promise.all(sent)).filter(Boolean)).toHaveLength(2);
});

test("completing an upload while it is aborted never stores less", async ({
  sandbox,
}) => {
  const s3 = new S3(sandbox);
  await s3.send("PUT /homes/a", { body: "whole" });
  for (let round = 0; round < 10; round++) {
    const upload = await begin(s3, "/homes/a");
    await putPart(s3, upload, 1, "whole");
    await Promise.all([s3.send(`DELETE ${upload}`), s3.send(`POST ${upload}`)]);
    expect((await s3.send("GET /homes/a")).text).toBe("whole");
  }
});

test("parts last through a restart, and their bytes go with them", async () => {
  const workspace = new Workspace({ "config.toml": "[storage.buckets.files]" });
  const first = await workspace.serve();
  let s3 = new S3(first);
  const [kept, aborted] = [
    await begin(s3, "/files/a"),
    await begin(s3, "/files/b"),
  ];
  const parts: [number, string | null][] = [
    [1, await putPart(s3, kept, 1, "same")],
    [2, await putPart(s3, kept, 2, "own")],
  ];
  await putPart(s3, aborted, 1, "same");
  await putPart(s3, aborted, 2, "other");
  await s3.send(`DELETE ${aborted}`);
  await first.stop();
  const second = await workspace.serve();
  s3 = new S3(second);
  await s3.send(`POST ${kept}`, completion(...parts));
  expect((await s3.send("GET /files/a")).text).toBe("sameown");
  await second.stop();
  await workspace.serve();
  expect(readdirSync(join(workspace.path, "data/files"))).toHaveLength(1);
});

test("status gives the keys while the protocol is on, and check names versioning", async () => {
  const workspace = new Workspace({
    "config.toml": "",
    "migrations/1_bucket.sql":
      "insert into storage.buckets (id, name, versioning_status) values ('old', 'old', 'ENABLED');",
  });
  const status = async () =>
    JSON.parse((await workspace.run(["status", "-o", "json"])).stdout);
  expect(await status()).toMatchObject({
    STORAGE_S3_URL: "http://127.0.0.1:54321/storage/v1/s3",
    S3_PROTOCOL_ACCESS_KEY_ID: CLI_KEYS.id,
    S3_PROTOCOL_ACCESS_KEY_SECRET: CLI_KEYS.secret,
    S3_PROTOCOL_REGION: "local",
  });
  expect((await workspace.run(["check"])).stdout).toMatch(
    /unsupported: .*versioning.*: old\./,
  );
  workspace.writeProject({
    "config.toml": "[storage.s3_protocol]\nenabled = false",
  });
  expect(await status()).not.toHaveProperty("STORAGE_S3_URL");
  expect((await new S3(await workspace.serve()).send("GET /")).status).toBe(
    404,
  );
});
