import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { fifty, holding, tally, waiting } from "./gates.js";

const project = {
  "config.toml": "[storage.buckets.files]",
  // With the advisory lock held, an upload stops at its commit: its row and its file are written.
  "migrations/1_gate.sql": `
    create function gate() returns trigger language plpgsql as $$
      begin perform pg_advisory_xact_lock_shared(1); return null; end $$;
    create constraint trigger gate after insert on storage.objects
      deferrable initially deferred for each row execute function public.gate();`,
};
const COMMITS = "select pg_advisory_xact_lock(1)";

describe.for([
  ["on disk", "data"],
  ["in memory", undefined],
])("%s", ([, data]) => {
  async function serve() {
    const workspace = new Workspace(project);
    const server = await workspace.serve({ data });
    const { storage } = server.admin();
    const files = storage.from("files");
    const text = async (name: string) =>
      (await files.download(name)).data?.text();
    const expectFiles = (count: number) => {
      if (data)
        expect(readdirSync(join(workspace.path, "data/files"))).toHaveLength(
          count,
        );
    };
    return { dbUrl: server.dbUrl, storage, files, text, expectFiles };
  }

  test("uploads to one name have one winner", async () => {
    const { dbUrl, files, text, expectFiles } = await serve();
    const answers = await fifty(dbUrl, COMMITS, (at) =>
      files.upload("deed", `version ${at}`),
    );
    expect(tally(answers, "message")).toEqual({
      ok: 1,
      "The resource already exists": 49,
    });
    expect(await text("deed")).toBe(
      `version ${answers.findIndex(({ error }) => !error)}`,
    );
    expectFiles(1);
  });

  test("upserts of one name all succeed, and leave one file", async () => {
    const { dbUrl, files, text, expectFiles } = await serve();
    const answers = await fifty(dbUrl, COMMITS, async (at) => {
      const answer = await files.upload("deed", `version ${at % 5}`, {
        upsert: true,
      });
      expect(await text("deed")).toMatch(/^version \d$/);
      return answer;
    });
    expect(tally(answers, "message")).toEqual({ ok: 50 });
    expectFiles(1);
  });

  test.for(["upload", "copy"])(
    "a file outlives its last object while a new %s of it commits",
    async (kind) => {
      const { dbUrl, files, text } = await serve();
      await files.upload("old", "same bytes");
      const gate = await holding(dbUrl, COMMITS);
      const added =
        kind === "copy"
          ? files.copy("old", "new")
          : files.upload("new", "same bytes");
      await waiting(gate, 1);
      const removed = files.remove(["old"]);
      await waiting(gate, 2);
      await gate.query("commit");
      expect(tally([await added, await removed], "message")).toEqual({ ok: 2 });
      expect(await text("new")).toBe("same bytes");
    },
  );

  test("moves in opposite directions do not deadlock", async () => {
    const { dbUrl, files, text } = await serve();
    await Promise.all([files.upload("a", "a"), files.upload("b", "b")]);
    const answers = await fifty(dbUrl, "lock table storage.objects", (at) =>
      at % 2 ? files.move("a", "b") : files.move("b", "a"),
    );
    expect(tally(answers, "message")).toEqual({
      "The resource already exists": 50,
    });
    expect([await text("a"), await text("b")]).toEqual(["a", "b"]);
  });

  test("a bucket's deletion waits for an upload, and is refused", async () => {
    const { dbUrl, storage, files } = await serve();
    const gate = await holding(dbUrl, COMMITS);
    const uploaded = files.upload("deed", "text");
    await waiting(gate, 1);
    const deleted = storage.deleteBucket("files");
    await waiting(gate, 2);
    await gate.query("commit");
    expect((await uploaded).error).toBeNull();
    expect((await deleted).error?.message).toContain("is not empty");
  });
});
