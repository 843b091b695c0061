import { crc32, deflateSync } from "node:zlib";
import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import { ASHA, homes, RAVI, request, storageTest } from "./setup.js";

const test = storageTest();
const KEY = `${ASHA}/plan.png`;

/** A black image of 40 by 20 pixels. */
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAACgAAAAUAQAAAADXPUIWAAAADElEQVR42mNgGBgAAAB4AAE1M26kAAAAAElFTkSuQmCC",
  "base64",
);

/** A black PNG of one bit a pixel. With no `content`, it only claims its size. */
function blank(width: number, height: number, content = true): Buffer {
  const chunk = (type: string, data: Buffer) => {
    const framed = Buffer.concat([
      Buffer.from(`....${type}`),
      data,
      Buffer.alloc(4),
    ]);
    framed.writeUInt32BE(data.length);
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
    return framed;
  };
  const header = Buffer.from(PNG.subarray(16, 29));
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const size = content ? (Math.ceil(width / 8) + 1) * height : 0;
  return Buffer.concat([
    PNG.subarray(0, 8),
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(Buffer.alloc(size))),
    PNG.subarray(-12),
  ]);
}

async function sizeOf(png: Blob | Response | null): Promise<number[]> {
  const header = new DataView(await png!.arrayBuffer());
  return [header.getUint32(16), header.getUint32(20)];
}

inEachGeneration(test, (test) => {
  test.for([
    [{ width: 10 }, [10, 5]],
    [{ width: 10, height: 10 }, [10, 10]],
    [{ width: 10, height: 10, resize: "contain" }, [10, 5]],
    [{ width: 10, height: 30, resize: "fill" }, [10, 30]],
    [{ width: 400 }, [40, 20]],
  ] as const)("resizes with %o", async ([transform, size], { sandbox }) => {
    const bucket = await homes(sandbox, ASHA);
    await bucket.upload(KEY, PNG, { contentType: "image/png" });
    expect(
      await sizeOf((await bucket.download(KEY, { transform })).data),
    ).toEqual(size);
  });

  test("a signed URL fixes its transform, and policies still decide", async ({
    sandbox,
  }) => {
    const bucket = await homes(sandbox, ASHA);
    const transform = { width: 20 };
    await bucket.upload(KEY, PNG, { contentType: "image/png" });
    const { signedUrl } = (await bucket.createSignedUrl(KEY, 60, { transform }))
      .data!;
    expect(await sizeOf(await fetch(`${signedUrl}&width=40`))).toEqual([
      20, 10,
    ]);
    expect(
      (await (await homes(sandbox, RAVI)).download(KEY, { transform })).data,
    ).toBeNull();
  });
});

test("refuses a file that is no image", async ({ sandbox }) => {
  const { data } = sandbox
    .anon()
    .storage.from("brochures")
    .getPublicUrl("2026/flat.txt", { transform: { width: 1 } });
  expect(await (await fetch(data.publicUrl)).json()).toMatchObject({
    message: "The source image is invalid or unsupported for rendering",
  });
});

test("an image that dwarfs its file is resized or refused", async ({
  sandbox,
}) => {
  const render = async (png: Buffer, query: string) => {
    const options = { contentType: "image/png", upsert: true };
    await sandbox.admin().storage.from("homes").upload(KEY, png, options);
    return request(sandbox, `/render/image/homes/${KEY}?${query}`);
  };
  const stretch = "resize=fill&width=2&height=2000";
  expect(await sizeOf(await render(blank(1_000_000, 1), stretch))).toEqual([
    2, 2000,
  ]);
  for (const [png, query] of [
    [blank(50_000_000, 1, false), stretch],
    [blank(8000, 8000, false), stretch],
    [blank(1, 20_000), "format=webp"],
  ] as const)
    expect(await (await render(png, query)).json()).toMatchObject({
      message: "The source image resolution is too large to process",
    });
});
