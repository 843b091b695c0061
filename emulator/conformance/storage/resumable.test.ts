import { randomBytes } from "node:crypto";
import type { Sandbox } from "supabase-emulator";
import { Upload } from "tus-js-client";
import { expect } from "vitest";
import { ASHA, DEED, homes, RAVI, storageTest, stored } from "./setup.js";

const test = storageTest();
const CONTENT = randomBytes(300_000).toString("hex");
const CHUNK = 200_000;

async function bearer(sandbox: Sandbox, email: string) {
  return {
    authorization: `Bearer ${(await sandbox.session(email)).access_token}`,
  };
}

/** Uploads to the end, or through one chunk, and gives the upload's URL. */
function upload(
  sandbox: Sandbox,
  options: Upload["options"],
  { pause = false, content = CONTENT } = {},
) {
  return new Promise<string>((resolve, reject) => {
    const tus: Upload = new Upload(Buffer.from(content), {
      endpoint: `${sandbox.apiUrl}/storage/v1/upload/resumable`,
      metadata: {
        bucketName: "homes",
        objectName: DEED,
        contentType: "text/plain",
        cacheControl: "60",
      },
      chunkSize: CHUNK,
      retryDelays: [],
      onError: reject,
      onSuccess: () => resolve(tus.url!),
      onChunkComplete: () => pause && tus.abort().then(() => resolve(tus.url!)),
      ...options,
    });
    tus.start();
  });
}

test.for([
  {},
  { uploadDataDuringCreation: true },
  { uploadLengthDeferred: true },
])(
  "tus-js-client completes an upload with %o",
  async (options, { sandbox }) => {
    await upload(
      sandbox,
      { ...options, headers: await bearer(sandbox, ASHA) },
      { content: `${CONTENT}.` },
    );
    expect(await stored(sandbox, DEED)).toBe(`${CONTENT}.`);
    const { data } = await (await homes(sandbox, ASHA)).info(DEED);
    expect(data).toMatchObject({
      contentType: "text/plain",
      cacheControl: "max-age=60",
    });
  },
);

test("a paused upload has no row, and only an allowed user resumes it", async ({
  sandbox,
}) => {
  const headers = await bearer(sandbox, ASHA);
  const uploadUrl = await upload(sandbox, { headers }, { pause: true });
  expect(await stored(sandbox, DEED)).toBeUndefined();
  await expect(
    upload(sandbox, { uploadUrl, headers: await bearer(sandbox, RAVI) }),
  ).rejects.toThrow("403");
  const offsets: number[] = [];
  await upload(sandbox, {
    uploadUrl,
    headers,
    onChunkComplete: (_, offset) => offsets.push(offset),
  });
  expect(offsets).toEqual([2 * CHUNK, 3 * CHUNK]);
  expect(await stored(sandbox, DEED)).toBe(CONTENT);
});

test("refuses another user, a duplicate and an oversized file", async ({
  sandbox,
}) => {
  const headers = await bearer(sandbox, ASHA);
  await expect(
    upload(sandbox, { headers: await bearer(sandbox, RAVI) }),
  ).rejects.toThrow("403");
  await expect(
    upload(sandbox, { headers }, { content: CONTENT.repeat(4) }),
  ).rejects.toThrow("413");
  await upload(sandbox, { headers }, { content: "first" });
  await expect(upload(sandbox, { headers })).rejects.toThrow("409");
  await upload(
    sandbox,
    { headers: { ...headers, "x-upsert": "true" } },
    { content: "second" },
  );
  expect(await stored(sandbox, DEED)).toBe("second");
});

test("a signed upload token stands in for a user", async ({ sandbox }) => {
  const { token } = (
    await (await homes(sandbox, ASHA)).createSignedUploadUrl(DEED)
  ).data!;
  const endpoint = `${sandbox.apiUrl}/storage/v1/upload/resumable/sign`;
  await expect(
    upload(sandbox, { endpoint, headers: { "x-signature": sandbox.anonKey } }),
  ).rejects.toThrow("400");
  await upload(sandbox, { endpoint, headers: { "x-signature": token } });
  expect(await stored(sandbox, DEED)).toBe(CONTENT);
});

test("an upload ends when terminated, or after an hour", async ({
  sandbox,
}) => {
  const headers = { authorization: `Bearer ${sandbox.serviceRoleKey}` };
  const start = () => upload(sandbox, { headers }, { pause: true });
  const status = async (url: string) =>
    (
      await fetch(url, {
        method: "HEAD",
        headers: { ...headers, "tus-resumable": "1.0.0" },
      })
    ).status;
  const [terminated, forgotten] = [await start(), await start()];
  await Upload.terminate(terminated, { headers });
  expect([await status(terminated), await status(forgotten)]).toEqual([
    404, 200,
  ]);
  await sandbox.advanceClock(3601);
  expect(await status(forgotten)).toBe(404);
});
