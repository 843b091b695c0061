// Rows and bytes are stored apart. These are the moments when they could part.
import { readdirSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { hasLinks } from "../harness/system.js";
import { connect } from "../wire/client.js";

const project = { "config.toml": "[storage.buckets.files]" };

test("a restore beside an open transaction brings back rows and files together", async () => {
  const server = await new Workspace(project).serve({ data: undefined });
  const files = server.admin().storage.from("files");
  await files.upload("a", "kept");
  await server.snapshot("before");
  await files.update("a", "replaced");
  const client = await connect(server.dbUrl);
  await client.query("begin; lock table storage.objects");
  await server.restore("before");
  expect(await (await files.download("a")).data?.text()).toBe("kept");
});

test("a file that a power cut left short is an error until it is uploaded again", async () => {
  const workspace = new Workspace(project);
  const files = (await workspace.serve()).admin().storage.from("files");
  await files.upload("a", "the whole text");
  const folder = join(workspace.path, "data/files");
  const path = join(folder, readdirSync(folder)[0]!);

  const { ino } = statSync(path);
  await files.upload("same", "the whole text");
  expect(statSync(path).ino, "a whole file is never written again").toBe(ino);

  truncateSync(path, 3);
  expect((await files.download("a")).error).not.toBeNull();
  await files.update("a", "the whole text");
  expect(await (await files.download("a")).data?.text()).toBe("the whole text");
});

test.runIf(hasLinks)(
  "an export never writes two objects to one file",
  async () => {
    const workspace = new Workspace(project);
    const files = (await workspace.serve()).admin().storage.from("files");
    await files.upload("a/deed", "one");
    await files.upload("b/deed", "other");
    // A link stands in for a file system that ignores case.
    workspace.write({ "out/files/a/deed": "from an earlier export" });
    symlinkSync("a", join(workspace.path, "out/files/b"));
    const flags = ["--data", "data", "--files", "out"];
    expect(await workspace.run(["export", ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("another object has the same path"),
    });
  },
);
