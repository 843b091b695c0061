// A real full disk: a small file system that only the server can see.
import { spawnSync } from "node:child_process";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findBinary } from "supabase-emulator";
import { expect, onTestFinished, test, vi } from "vitest";
import { Workspace } from "../harness/index.js";
import { hasLinuxTools } from "../harness/system.js";

const project = {
  "config.toml": "[storage.buckets.files]",
  "migrations/1_notes.sql": "create table notes (label text, padding text)",
};

const MOUNT = "mount -t tmpfs -o size=16m none";
const canMount =
  spawnSync("unshare", ["-rm", "sh", "-c", `${MOUNT} .`]).status === 0;

/** Has each server of the test started by a shell script, which is given the command. */
function launchBy(workspace: Workspace, script: string) {
  const launcher = join(workspace.path, "launch");
  workspace.write({ launch: `#!/bin/sh\n${script} '${findBinary()}' "$@"` });
  chmodSync(launcher, 0o755);
  vi.stubEnv("EMULATOR_BIN", launcher);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Has each server of the test see 16 MB at `folder`. `TMPDIR` is `tmp`. */
function mountSmall(workspace: Workspace, folder: "data" | "tmp") {
  launchBy(
    workspace,
    `mkdir data tmp && export TMPDIR="$PWD/tmp"
    exec unshare -rm sh -c '${MOUNT} ${folder} && exec "$@"' sh`,
  );
}

test.runIf(canMount)("a full disk gives an error, and recovers", async () => {
  const workspace = new Workspace(project);
  mountSmall(workspace, "data");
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

test.runIf(canMount)(
  "with a full temporary folder, sandboxes grow and a snapshot is refused",
  async () => {
    const workspace = new Workspace(project);
    mountSmall(workspace, "tmp");
    const server = await workspace.serve();
    const sandbox = await server.createSandbox();
    const filler = `/proc/${server.process.pid}/cwd/tmp/filler`;
    expect(() => writeFileSync(filler, Buffer.alloc(16 << 20))).toThrow(
      "ENOSPC",
    );
    await sandbox.sql("insert into notes values ('', repeat('x', 5000000))");
    for (const backend of [sandbox, server])
      await expect(backend.snapshot("full")).rejects.toThrow(
        "no room in the temporary folder",
      );

    rmSync(filler);
    await sandbox.snapshot("grown");
    const copy = await server.createSandbox({ from: "grown" });
    expect(await copy.sql("select length(padding) from notes")).toEqual([
      { length: 5_000_000 },
    ]);
  },
);

test.runIf(hasLinuxTools)(
  "under a memory cap of 2 GB, sandboxes grow, and are refused before the cap",
  async () => {
    const workspace = new Workspace(project);
    launchBy(workspace, `exec prlimit --data=${2 ** 31}`);
    const server = await workspace.serve({ data: undefined });
    const insert = "insert into notes values ('', repeat('x', $1))";
    for (let n = 0; n < 20; n++)
      await (await server.createSandbox()).sql(insert, [1]);
    const last = await server.createSandbox();
    await last.sql(insert, [20_000_000]);
    const endless = `do $$ declare x text := repeat('x', 1000000); begin
      loop insert into notes values ('', x); end loop; end $$`;
    await expect(last.sql(endless)).rejects.toMatchObject({ code: "53200" });
    expect(await last.sql("select from notes")).toHaveLength(1);

    // One sandbox may grow by 1 GB, but under the cap all of them only by a third of it.
    const megabytes =
      "insert into notes select '', repeat('x', 1000000) from generate_series(1, 50)";
    for (let n = 0; n < 13; n++) await last.sql(megabytes);
    const next = await server.createSandbox();
    await expect(next.sql(megabytes)).rejects.toThrow("no room in memory");
    await last.delete();
    await vi.waitFor(() => next.sql(megabytes), 10_000);
    expect(await next.sql("select from notes")).toHaveLength(50);
  },
);
