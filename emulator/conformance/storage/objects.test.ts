import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import {
  ASHA,
  DEED,
  homes,
  POLICY_REFUSAL,
  RAVI,
  request,
  storageTest,
  stored,
} from "./setup.js";

const test = storageTest();

inEachGeneration(test, (test) => {
  test.for([
    ["a raw body", "title deed"],
    ["a form", new Blob(["title deed"], { type: "text/markdown" })],
  ] as const)("uploads %s", async ([, body], { sandbox }) => {
    const bucket = await homes(sandbox, ASHA);
    const options = {
      contentType: "text/markdown",
      cacheControl: "60",
      metadata: { floor: 4 },
    };
    const { data } = await bucket.upload(DEED, body, options);
    expect(data).toMatchObject({ path: DEED, fullPath: `homes/${DEED}` });
    expect(await (await bucket.download(DEED)).data?.text()).toBe("title deed");
    expect((await bucket.exists(DEED)).data).toBe(true);
    expect((await bucket.info(DEED)).data).toMatchObject({
      id: data?.id,
      size: 10,
      contentType: "text/markdown",
      cacheControl: "max-age=60",
      metadata: { floor: 4 },
      etag: `"${createHash("md5").update("title deed").digest("hex")}"`,
    });
    const owner =
      "select email from storage.objects o join auth.users u on u.id = o.owner and u.id::text = o.owner_id";
    expect(await sandbox.sql(owner)).toEqual([{ email: ASHA }]);
  });

  test("replaces an object only when asked to", async ({ sandbox }) => {
    const bucket = await homes(sandbox, ASHA);
    await bucket.upload(DEED, "first");
    expect((await bucket.upload(DEED, "second")).error?.message).toBe(
      "The resource already exists",
    );
    expect(await stored(sandbox, DEED)).toBe("first");
    await bucket.upload(DEED, "third", { upsert: true });
    expect(await stored(sandbox, DEED)).toBe("third");
    await bucket.update(DEED, "fourth");
    expect(await stored(sandbox, DEED)).toBe("fourth");
  });

  test("moves, copies and removes", async ({ sandbox }) => {
    const bucket = await homes(sandbox, ASHA);
    const [moved, copied] = [`${ASHA}/moved.txt`, `${ASHA}/copied.txt`];
    await bucket.upload(DEED, "deed");
    expect((await bucket.move(DEED, moved)).data).toMatchObject({
      message: "Successfully moved",
    });
    expect((await bucket.copy(moved, copied)).data).toEqual({
      path: `homes/${copied}`,
    });
    expect((await bucket.copy(moved, copied)).error?.message).toBe(
      "The resource already exists",
    );
    expect((await bucket.move(moved, `${RAVI}/a`)).error?.message).toBe(
      POLICY_REFUSAL,
    );
    expect((await bucket.copy(moved, `${RAVI}/a`)).error?.message).toBe(
      POLICY_REFUSAL,
    );
    expect((await bucket.remove([moved, DEED])).data).toMatchObject([
      { name: moved },
    ]);
    expect([
      await stored(sandbox, moved),
      await stored(sandbox, copied),
    ]).toEqual([undefined, "deed"]);
  });

  test("another user can neither see nor change an object", async ({
    sandbox,
  }) => {
    await (await homes(sandbox, ASHA)).upload(DEED, "deed");
    const bucket = await homes(sandbox, RAVI);
    const hidden = [
      bucket.info(DEED),
      bucket.createSignedUrl(DEED, 60),
      bucket.move(DEED, `${RAVI}/a`),
      bucket.copy(DEED, `${RAVI}/a`),
    ];
    for (const { error } of await Promise.all(hidden))
      expect(error?.message).toBe("Object not found");
    expect((await bucket.download(DEED)).data).toBeNull();
    expect((await bucket.exists(DEED)).data).toBe(false);
    expect((await bucket.list(ASHA)).data).toEqual([]);
    expect((await bucket.remove([DEED])).data).toEqual([]);
    expect((await bucket.upload(`${ASHA}/b`, "b")).error?.message).toBe(
      POLICY_REFUSAL,
    );
    expect((await bucket.update(DEED, "forged")).error?.message).toBe(
      POLICY_REFUSAL,
    );
    expect(await stored(sandbox, DEED)).toBe("deed");
  });

  test("an INSERT policy allows an upload, but not an upsert", async ({
    sandbox,
  }) => {
    const photos = (await sandbox.as(ASHA)).storage.from("photos");
    const contentType = "image/png";
    expect(
      (await photos.upload("a.png", "a", { contentType })).error,
    ).toBeNull();
    expect(
      (await photos.upload("b.png", "b", { contentType, upsert: true })).error
        ?.message,
    ).toBe(POLICY_REFUSAL);
  });

  test("a bucket's limits keep the old version", async ({ sandbox }) => {
    const photos = sandbox.admin().storage.from("photos");
    const put = async (size: number, type: string) =>
      (await photos.update("a", new Blob(["x".repeat(size)], { type }))).error
        ?.message;
    expect(await put(1024, "application/pdf")).toBeUndefined();
    expect(await put(1, "text/plain")).toBe(
      "mime type text/plain is not supported",
    );
    for (const size of [1025, 5_000_000])
      expect(await put(size, "image/png")).toBe(
        "The object exceeded the maximum allowed size",
      );
    expect(await stored(sandbox, "a", "photos")).toHaveLength(1024);
  });

  test("lists one level", async ({ sandbox }) => {
    const bucket = sandbox.admin().storage.from("homes");
    for (const key of ["x/c.txt", "x/B/1", "x/B/2", "x/a_1", "x/ab1", "xy"])
      await bucket.upload(key, key);
    const names = async (options: object) =>
      (await bucket.list("x", options)).data?.map(({ name }) => name);
    expect(await names({})).toEqual(["a_1", "ab1", "B", "c.txt"]);
    expect(await names({ search: "A_" })).toEqual(["a_1"]);
    expect(
      await names({
        limit: 2,
        offset: 1,
        sortBy: { column: "name", order: "desc" },
      }),
    ).toEqual(["B", "ab1"]);
    expect(
      await names({ sortBy: { column: "created_at", order: "asc" } }),
    ).toEqual(["B", "c.txt", "a_1", "ab1"]);
    expect((await bucket.list()).data).toMatchObject([
      { name: "x", id: null, metadata: null },
      { name: "xy", metadata: { size: 2 } },
    ]);
  });

  test("a list is the first 100 by name, unless told otherwise", async ({
    sandbox,
  }) => {
    await sandbox.sql(`insert into storage.objects (bucket_id, name)
      select 'homes', to_char(n, 'FM000') from generate_series(101, 1, -1) n`);
    const names = (objects: { name: string }[]) =>
      objects.map(({ name }) => Number(name));
    const hundred = Array.from({ length: 100 }, (_, index) => index + 1);
    const bucket = sandbox.admin().storage.from("homes");
    expect(names((await bucket.list()).data!)).toEqual(hundred);
    expect(names((await bucket.list("", { offset: 100 })).data!)).toEqual([
      101,
    ]);

    // The client sends these defaults itself; the service has the same ones.
    const bare = await request(sandbox, "/object/list/homes", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ prefix: "" }),
    });
    expect(names(await bare.json())).toEqual(hundred);
  });

  test("a signed URL opens one object, for a time", async ({ sandbox }) => {
    const bucket = await homes(sandbox, ASHA);
    const key = `${ASHA}/sale deed (1).txt`;
    await bucket.upload(key, "deed");
    const { signedUrl } = (
      await bucket.createSignedUrl(key, 60, { download: "my deed.txt" })
    ).data!;
    const response = await fetch(signedUrl);
    expect(await response.text()).toBe("deed");
    expect(response.headers.get("content-disposition")).toMatch(
      /^attachment; filename=my%20deed.txt;/,
    );
    expect(
      await (await fetch(signedUrl.replace("(1)", "(2)"))).json(),
    ).toMatchObject({ error: "InvalidSignature" });
    expect((await bucket.createSignedUrls([key, DEED], 60)).data).toMatchObject(
      [{ error: null }, { signedUrl: null }],
    );
    await sandbox.advanceClock(61);
    expect(await (await fetch(signedUrl)).json()).toMatchObject({
      error: "InvalidJWT",
    });
  });

  test("a signed upload URL is judged when it is made", async ({ sandbox }) => {
    expect(
      (await (await homes(sandbox, RAVI)).createSignedUploadUrl(DEED)).error
        ?.message,
    ).toBe(POLICY_REFUSAL);
    const { token } = (
      await (await homes(sandbox, ASHA)).createSignedUploadUrl(DEED)
    ).data!;
    const upload = async (key: string) =>
      (
        await sandbox
          .anon()
          .storage.from("homes")
          .uploadToSignedUrl(key, token, "deed")
      ).error?.message;
    expect(await upload(`${RAVI}/a`)).toBe("Invalid signature");
    expect(await upload(DEED)).toBeUndefined();
    expect(await upload(DEED)).toBe("The resource already exists");
    expect(
      await (
        await request(sandbox, `/object/sign/homes/${DEED}?token=${token}`)
      ).json(),
    ).toMatchObject({
      message: "Token is not scoped for download",
    });
  });
});

test("list-v2 pages through what the caller can see", async ({ sandbox }) => {
  const bucket = await homes(sandbox, ASHA);
  for (const key of ["a", "b/1", "b/2", "c"])
    await bucket.upload(`${ASHA}/${key}`, key);
  const options = { prefix: `${ASHA}/`, with_delimiter: true, limit: 2 };
  const first = (await bucket.listV2(options)).data!;
  expect(first).toMatchObject({
    hasNext: true,
    objects: [{ name: `${ASHA}/a` }],
    folders: [{ name: `${ASHA}/b/` }],
  });
  expect(
    (await bucket.listV2({ ...options, cursor: first.nextCursor })).data,
  ).toMatchObject({
    hasNext: false,
    objects: [{ key: "c" }],
    folders: [],
  });
  expect((await (await homes(sandbox, RAVI)).listV2()).data?.objects).toEqual(
    [],
  );
});

test("serves ranges, validators, and pages as plain text", async ({
  sandbox,
}) => {
  await sandbox
    .admin()
    .storage.from("homes")
    .upload("a.html", "0123456789", { contentType: "text/html" });
  const get = (headers = {}) =>
    request(sandbox, "/object/homes/a.html", { headers });
  const { headers } = await get();
  expect([headers.get("content-type"), headers.get("cache-control")]).toEqual([
    "text/plain",
    "max-age=3600",
  ]);
  expect((await get({ "if-none-match": headers.get("etag") })).status).toBe(
    304,
  );
  expect(
    (await get({ "if-modified-since": headers.get("last-modified") })).status,
  ).toBe(304);
  for (const [range, status, text, described] of [
    ["2-4", 206, "234", "2-4"],
    ["-2", 206, "89", "8-9"],
    ["7-99", 206, "789", "7-9"],
    ["10-", 416, "", "*"],
  ]) {
    const part = await get({ range: `bytes=${range}` });
    expect([
      part.status,
      await part.text(),
      part.headers.get("content-range"),
    ]).toEqual([status, text, `bytes ${described}/10`]);
  }
});

test("policies can tell one operation from another", async ({ sandbox }) => {
  await sandbox.admin().storage.from("homes").upload("a", "a");
  await sandbox.sql(
    "create policy no_listing on storage.objects using (storage.allow_only_operation('object.get_authenticated'))",
  );
  const bucket = sandbox.anon().storage.from("homes");
  expect([
    await (await bucket.download("a")).data?.text(),
    (await bucket.list()).data,
  ]).toEqual(["a", []]);
});

test.for([
  ["POST /object/homes/caf%C3%A9", {}, "400", "InvalidKey"],
  ["POST /object/absent/a", {}, "404", "Bucket not found"],
  [
    "POST /object/homes/a",
    { authorization: "Bearer a.b.c" },
    "403",
    "Unauthorized",
  ],
  [
    "POST /object/homes/a",
    { "content-type": "multipart/form-data; boundary=x" },
    "400",
    "InvalidRequest",
  ],
  ["POST /object/list/homes", {}, "400", "Error"],
  ["DELETE /object/homes/a", {}, "404", "not_found"],
  ["POST /vector/homes", {}, "409", "FeatureNotEnabled"],
] as const)(
  "refuses %s with %o",
  async ([route, headers, statusCode, error], { sandbox }) => {
    const [method, path] = route.split(" ");
    const response = await request(sandbox, path!, {
      method,
      headers,
      body: "{}",
    });
    expect([response.status, await response.json()]).toMatchObject([
      400,
      { statusCode, error },
    ]);
    expect(
      await sandbox.sql(
        "select name from storage.objects where bucket_id = 'homes'",
      ),
    ).toEqual([]);
  },
);

test("list-v2 is an operation of its own to a policy", async ({ sandbox }) => {
  await sandbox.sql(
    "create policy v2 on storage.objects for select to anon using (storage.allow_only_operation('object.list_v2'))",
  );
  const bucket = sandbox.anon().storage.from("brochures");
  expect((await bucket.list()).data).toEqual([]);
  expect((await bucket.listV2()).data?.objects).toHaveLength(1);
});

test("exactMatch lists one key, under its whole name", async ({ sandbox }) => {
  const bucket = await homes(sandbox, ASHA);
  for (const key of [DEED, `${DEED}.bak`]) await bucket.upload(key, "deed");
  const only = [{ name: DEED, archived_at: null, is_delete_marker: false }];
  const exact = { exactMatch: true };
  expect((await bucket.list(DEED, exact)).data).toMatchObject(only);
  expect((await bucket.list(ASHA, exact)).data).toEqual([]);
  expect(
    (await bucket.listV2({ ...exact, prefix: DEED, with_delimiter: true }))
      .data,
  ).toMatchObject({ objects: only, folders: [] });
});

test("1,000 paths is the most to sign at once, and removing more gets a note", async ({
  sandbox,
}) => {
  const bucket = await homes(sandbox, ASHA);
  const paths = Array.from({ length: 1001 }, (_, index) => `${index}`);
  expect((await bucket.createSignedUrls(paths.slice(1), 60)).data).toHaveLength(
    1000,
  );
  expect((await bucket.createSignedUrls(paths, 60)).error?.message).toBe(
    "body/paths must NOT have more than 1000 items",
  );
  expect((await bucket.remove(paths)).data).toEqual([]);
  expect((await sandbox.requests())[0]?.notes.join()).toContain("at most 1000");
});

test.for([
  ["11111111-1111-1111-1111-111111111111", false],
  ["01890a5d-ac96-774b-bcce-b302099a8057", false],
  ["00000000-0000-0000-0000-000000000001", true],
  ["a0000000-0000-4000-8000-000000000001", true],
] as const)(
  "an upload by %s fills the older owner column: %s",
  async ([id, fills], { sandbox }) => {
    const email = "seeded@example.com";
    await sandbox.admin().auth.admin.createUser({ id, email });
    const bucket = await homes(sandbox, email);
    for (const upsert of [false, true])
      expect(
        (await bucket.upload(`${email}/a`, "a", { upsert })).error,
      ).toBeNull();
    expect(
      await sandbox.sql(
        "select owner, owner_id from storage.objects where bucket_id = 'homes'",
      ),
    ).toEqual([{ owner: fills ? id : null, owner_id: id }]);
  },
);

test.for([
  ["a raw body", gzipSync("deed")],
  ["a form", new Blob([gzipSync("deed")])],
] as const)(
  "%s is served with the encoding that it came with",
  async ([, body], { sandbox }) => {
    const bucket = await homes(sandbox, ASHA);
    await bucket.upload(DEED, body, { contentEncoding: "gzip" });
    expect(await stored(sandbox, DEED)).toBe("deed");
    expect((await bucket.info(DEED)).data).toMatchObject({
      contentEncoding: "gzip",
    });
  },
);
