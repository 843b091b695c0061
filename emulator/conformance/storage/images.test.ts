import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import { ASHA, homes, RAVI, storageTest } from "./setup.js";

const test = storageTest();
const KEY = `${ASHA}/plan.png`;

/** A black image of 40 by 20 pixels. */
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAACgAAAAUAQAAAADXPUIWAAAADElEQVR42mNgGBgAAAB4AAE1M26kAAAAAElFTkSuQmCC",
  "base64",
);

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
