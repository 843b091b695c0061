// A real full disk: a small file system that only the server can see.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findBinary } from "supabase-emulator";
import { expect, onTestFinished, test, vi } from "vitest";
import { Workspace } from "../harness/index.js";

const project = {
  "config.toml": "[storage.buckets.files]",
  "migrations/1_notes.sql": "create table notes (label text, padding text)",
};

const MOUNT = "mount -t tmpfs -o size=16m none";
const canMount =
  spawnSync("unshare", ["-rm", "sh", "-c", `${MOUNT} .`]).status === 0;

test.runIf(canMount)("a full disk gives an error, and recovers", async () => {
  const workspace = new Workspace(project);
  const launcher = join(workspace.path, "launch");
  workspace.write({
    launch: `#!/bin/sh
      exec unshare -rm sh -c 'mkdir data && ${MOUNT} data && exec "$@"' sh '${findBinary()}' "$@"`,
  });
  chmodSync(launcher, 0o755);
  vi.stubEnv("EMULATOR_BIN", launcher);
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await workspace.serve();
  const [api, padding] = [server.admin(), "x".repeat(500_000)];
  const insert = (label: string) =>
    api.from("notes").insert({ label, padding });
  const files = api.storage.from("files");
  await insert("before");
  await files.upload("before", padding);

  const filler = `/proc/${server.process.pid}/cwd/data/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(16 << 20))).toThrow("ENOSPC");
  expect((await insert("refused")).error?.code).toBe("53100");
  expect((await files.upload("refused", `${padding}!`)).error).not.toBeNull();
  expect((await files.update("before", "new")).error).not.toBeNull();
  expect(await server.sql("select label from notes")).toEqual([
    { label: "before" },
  ]);

  rmSync(filler);
  expect((await insert("after")).error).toBeNull();
  expect((await files.upload("after", "text")).error).toBeNull();
  expect(await server.sql("select label from notes")).toHaveLength(2);
  expect((await files.list()).data).toMatchObject([
    { name: "after" },
    { name: "before" },
  ]);
  expect((await files.download("before")).data?.size).toBe(padding.length);
});

test.runIf(process.platform === "linux")(
  "a sandbox that has no room to grow gives an error, and lives on",
  async () => {
    const server = await new Workspace(project).serve({ data: undefined });
    // A copy gets as much room as a file may have, which saves writing 1 GB.
    execFileSync("prlimit", [
      `--pid=${server.process.pid}`,
      "--fsize=16000000",
    ]);
    // Until it is read, the main database is still the copy that had room.
    await server.sql("table notes");
    await server.snapshot("small");
    const sandbox = await server.createSandbox({ from: "small" });
    const insert = "insert into notes values ('', repeat('x', $1))";
    await expect(sandbox.sql(insert, [16_000_000])).rejects.toMatchObject({
      code: "53100",
    });
    await sandbox.sql(insert, [1000]);
    expect(await sandbox.sql("select from notes")).toHaveLength(1);
  },
);
