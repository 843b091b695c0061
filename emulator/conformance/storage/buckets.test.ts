import { expect } from "vitest";
import { inEachGeneration } from "../harness/index.js";
import { ASHA, POLICY_REFUSAL, storageTest } from "./setup.js";

const test = storageTest();

inEachGeneration(test, (test) => {
  test("the service key manages a bucket from start to end", async ({
    sandbox,
  }) => {
    const { storage } = sandbox.admin();
    const options = {
      public: false,
      fileSizeLimit: "1.5kb",
      allowedMimeTypes: ["text/*"],
    };
    expect((await storage.createBucket("notes", options)).data).toEqual({
      name: "notes",
    });
    expect((await storage.createBucket("notes")).error?.message).toBe(
      "The resource already exists",
    );
    await storage.updateBucket("notes", { public: true });
    expect((await storage.getBucket("notes")).data).toMatchObject({
      id: "notes",
      public: true,
      file_size_limit: 1500,
      allowed_mime_types: ["text/*"],
    });
    expect(
      (await storage.listBuckets()).data?.map(({ id }) => id).sort(),
    ).toEqual(["brochures", "homes", "notes", "photos"]);
    await storage.from("notes").upload("a.txt", "a");
    expect((await storage.deleteBucket("notes")).error?.message).toBe(
      "The bucket you tried to delete is not empty",
    );
    expect((await storage.emptyBucket("notes")).error).toBeNull();
    expect((await storage.deleteBucket("notes")).data).toEqual({
      message: "Successfully deleted",
    });
    expect((await storage.getBucket("notes")).error?.message).toBe(
      "Bucket not found",
    );
  });

  test("a user needs a policy on storage.buckets", async ({ sandbox }) => {
    const { storage } = await sandbox.as(ASHA);
    expect((await storage.createBucket("mine")).error?.message).toBe(
      POLICY_REFUSAL,
    );
    expect((await storage.listBuckets()).data).toEqual([]);
    const hidden = [
      storage.getBucket("homes"),
      storage.updateBucket("homes", { public: true }),
      storage.deleteBucket("homes"),
    ];
    for (const { error } of await Promise.all(hidden))
      expect(error?.message).toBe("Bucket not found");
    await sandbox.sql(
      "create policy own on storage.buckets using (owner = auth.uid())",
    );
    await storage.createBucket("mine");
    expect((await storage.listBuckets()).data).toMatchObject([{ id: "mine" }]);
  });

  test.for([
    ["a/b", {}, "Bucket name invalid"],
    [
      "a",
      { fileSizeLimit: "1 mile" },
      "Invalid file size format, hint: use 20GB / 20MB / 30KB / 3B",
    ],
    [
      "a",
      { fileSizeLimit: "1gb" },
      "The object exceeded the maximum allowed size",
    ],
    [
      "a",
      { allowedMimeTypes: ["png"] as string[] },
      "mime type png is not supported",
    ],
  ] as const)(
    "refuses the bucket %s with %o",
    async ([name, options, message], { sandbox }) => {
      const { error } = await sandbox
        .admin()
        .storage.createBucket(name, { public: false, ...options });
      expect(error?.message).toBe(message);
    },
  );

  test("a public bucket's seeded file needs no key, but listing needs a policy", async ({
    sandbox,
  }) => {
    const brochures = sandbox.anon().storage.from("brochures");
    const response = await fetch(
      brochures.getPublicUrl("2026/flat.txt").data.publicUrl,
    );
    expect([
      response.headers.get("content-type"),
      await response.text(),
    ]).toEqual(["text/plain", "Three bedrooms, sea view.\n"]);
    expect((await brochures.list("2026")).data).toEqual([]);
    await sandbox.admin().storage.from("homes").upload("a.txt", "private");
    const closed = await fetch(
      sandbox.anon().storage.from("homes").getPublicUrl("a.txt").data.publicUrl,
    );
    expect([closed.status, await closed.json()]).toMatchObject([
      400,
      { statusCode: "404", error: "Bucket not found" },
    ]);
  });
});

test("SQL may not delete from the storage tables", async ({ sandbox }) => {
  await expect(sandbox.sql("delete from storage.objects")).rejects.toThrow(
    "Direct deletion",
  );
});

test("only the service role empties a bucket, whatever the policies", async ({
  sandbox,
}) => {
  await sandbox.sql("create policy open on storage.buckets using (true)");
  const { storage } = await sandbox.as(ASHA);
  expect((await storage.emptyBucket("homes")).error).toMatchObject({
    status: 403,
    message: "Access denied: Invalid role",
  });
});
