// What uploads leave in the data folder.
import { readdirSync, statSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { hasLinks } from "../harness/system.js";

/** Files of these sizes are told apart from the database's by size alone. */
const [OLD, NEW, PARTIAL] = [300_001, 300_002, 300_003];

async function serve() {
  const workspace = new Workspace({
    "config.toml": `[storage.buckets.files]\nfile_size_limit = "1MiB"`,
  });
  const emulator = await workspace.serve();
  const data = join(workspace.path, "data");
  const onDisk = (): number[] =>
    readdirSync(data, { recursive: true, encoding: "utf8" })
      .filter((name) => /upload-|[0-9a-f-]{36}$/.test(name))
      .flatMap(
        (name) =>
          statSync(join(data, name), { throwIfNoEntry: false })?.size ?? [],
      );
  return {
    workspace,
    emulator,
    onDisk,
    files: emulator.admin().storage.from("files"),
  };
}

test("bytes go when their last object does", async () => {
  const { files, onDisk } = await serve();
  await files.upload("a", Buffer.alloc(OLD));
  await files.copy("a", "b");
  await files.update("a", Buffer.alloc(NEW));
  expect(onDisk().sort()).toEqual([OLD, NEW]);
  await files.remove(["b"]);
  expect(onDisk()).toEqual([NEW]);
});

test("bytes that a snapshot may need stay until the next start", async () => {
  const { workspace, emulator, files, onDisk } = await serve();
  await files.upload("a", Buffer.alloc(OLD));
  await emulator.snapshot("full");
  await files.remove(["a"]);
  await emulator.restore("full");
  expect((await files.download("a")).data?.size).toBe(OLD);
  await files.remove(["a"]);
  await emulator.stop();
  await workspace.serve();
  expect(onDisk()).toEqual([]);
});

test("an oversized or broken-off upload leaves only the old version", async () => {
  const { emulator, files, onDisk } = await serve();
  await files.upload("a", Buffer.alloc(OLD));
  expect(
    (await files.update("a", new Blob([Buffer.alloc(3_000_000)]))).error,
  ).not.toBeNull();
  const headers = { authorization: `Bearer ${emulator.serviceRoleKey}` };
  const upload = request(`${emulator.apiUrl}/storage/v1/object/files/a`, {
    method: "PUT",
    headers,
  });
  upload.on("error", () => {}).write(Buffer.alloc(PARTIAL));
  await expect.poll(onDisk, { timeout: 10_000 }).toContain(PARTIAL);
  upload.destroy();
  await expect.poll(onDisk, { timeout: 10_000 }).toEqual([OLD]);
  expect((await files.download("a")).data?.size).toBe(OLD);
});

test("a key with dots in it is only a name", async () => {
  const { workspace, files } = await serve();
  await files.upload("a", "text");
  expect((await files.move("a", "../../../escaped")).error).toBeNull();
  expect(readdirSync(workspace.path, { recursive: true }).join()).not.toContain(
    "escaped",
  );
  expect((await files.list("../../..")).data).toMatchObject([
    { name: "escaped" },
  ]);
});

test.runIf(hasLinks).for(["../config.toml", ".."])(
  "a link from objects_path to %s is refused",
  async (target) => {
    const workspace = new Workspace({
      "config.toml": `[storage.buckets.files]\nobjects_path = "./files"`,
      "files/a.txt": "a",
    });
    const folder = join(workspace.path, "supabase/files");
    symlinkSync("a.txt", join(folder, "inside"));
    symlinkSync(target, join(folder, "outside"));
    await expect(workspace.serve()).rejects.toThrow(
      "outside is a link to something outside this folder",
    );
  },
);
