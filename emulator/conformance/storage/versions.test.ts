import { expect } from "vitest";
import { storageTest } from "./setup.js";

const test = storageTest();

test("no bucket can be given versions or a lifecycle", async ({ sandbox }) => {
  const { storage } = sandbox.admin();
  const versioned = { public: false, versioningStatus: "ENABLED" } as const;
  const refusals = [
    await storage.createBucket("notes", versioned),
    await storage.updateBucket("homes", versioned),
    await storage.getBucketLifecycle("homes"),
    await storage.updateBucketLifecycle("homes", { rules: [] }),
    await storage.deleteBucketLifecycle("homes"),
    await storage.createBucket("notes--table-s3"),
  ];
  const off = (feature: string, count: number) =>
    Array(count).fill(
      `The feature ${feature} is not enabled for this resource`,
    );
  expect(refusals.map(({ error }) => error?.message)).toEqual([
    ...off("object versioning", 2),
    ...off("object lifecycles", 3),
    "Bucket name invalid",
  ]);
  const plain = { public: false, versioningStatus: "DISABLED" } as const;
  expect((await storage.createBucket("notes", plain)).error).toBeNull();
});

test("a version that was replaced is not found", async ({ sandbox }) => {
  const files = sandbox.admin().storage.from("homes");
  const put = async (text: string) => {
    await files.upload("a.txt", text, { upsert: true });
    return { versionId: (await files.info("a.txt")).data!.version };
  };
  const old = await put("old");
  const url = (await files.createSignedUrl("a.txt", 60, old)).data!.signedUrl;
  expect(await (await fetch(url)).text()).toBe("old");
  const newest = await put("new");

  const source = { sourceVersionId: old.versionId };
  const refusals = [
    await files.download("a.txt", old),
    await files.info("a.txt", old),
    await files.createSignedUrl("a.txt", 60, old),
    await files.copy("a.txt", "b.txt", source),
    await files.move("a.txt", "b.txt", source),
  ];
  expect(refusals.map(({ error }) => error?.message)).toEqual(
    Array(5).fill("Object not found"),
  );
  expect(await (await fetch(url)).json()).toMatchObject({ code: "NoSuchKey" });
  expect((await files.remove([{ path: "a.txt", ...old }])).data).toEqual([]);
  expect((await files.list("", { noncurrentVersions: "only" })).data).toEqual(
    [],
  );
  expect((await files.listV2({ deleteMarkers: "only" })).data?.objects).toEqual(
    [],
  );

  expect(await (await files.download("a.txt", newest)).data?.text()).toBe(
    "new",
  );
  const removed = await files.remove([{ path: "a.txt", ...newest }]);
  expect(removed.data).toMatchObject([{ name: "a.txt" }]);
});
