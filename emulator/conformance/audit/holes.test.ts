// Each file in projects/ is a sound project, followed by changes that each
// plant one hole in it, with the ids that the audit must then give.
import { readdirSync, readFileSync } from "node:fs";
import { Backend } from "supabase-emulator";
import { describe, expect } from "vitest";
import { testOn } from "../harness/index.js";
import { holesIn, type Finding, type Report } from "./report.js";

const test = testOn({ "config.toml": "" });
const projects = new URL("projects/", import.meta.url);

/** Sends a finding's call through supabase-js, in the copy that the audit made. */
async function repeat({ id, user, call }: Finding, copy: Backend) {
  for (const [, sql] of call.matchAll(/^\/\/ Given: (.*)$/gm))
    await copy.sql(sql!);

  let last = new Response();
  const counting: typeof fetch = async (url, init) => {
    const headers = new Headers(init?.headers);
    headers.append("prefer", "count=exact");
    last = await fetch(url, { ...init, headers });
    expect(last.ok, `${id}: ${await last.clone().text()}`).toBe(true);
    return last.clone();
  };
  const options = { global: { fetch: counting } };
  const supabase = user ? await copy.as(user, options) : copy.anon(options);
  const run = new Function(
    "supabase",
    "fetch",
    "file",
    `return (async () => {${call}\n})()`,
  );
  await run(supabase, counting, "contents");
  expect(last.url, id).not.toBe("");
  expect(last.headers.get("content-range") ?? "", id).not.toMatch(/\/0$/);
  expect(await last.text(), id).not.toMatch(/^(\[\]|null)$/);
}

for (const name of readdirSync(projects)) {
  const text = readFileSync(new URL(name, projects), "utf8");
  const [sound = "", ...holes] = text.split(/^-- hole: /m);

  describe(name, () => {
    test("the sound project has no hole, and all of it is tried", async ({
      sandbox,
    }) => {
      await sandbox.sql(sound);
      const report = await sandbox.control<Report>("POST", "/audit");
      expect(holesIn(report)).toEqual([]);
      expect(report.untried).toEqual([]);
    });

    for (const hole of holes) {
      const [title = "", finds = "", ...change] = hole.split("\n");
      test(title, async ({ emulator, sandbox }) => {
        await sandbox.sql(sound + change.join("\n"));
        const report = await sandbox.control<
          Report & { sandbox: { id: string; api_url: string; db_url: string } }
        >("POST", "/audit", { keep: true });
        const found = holesIn(report);
        expect(found.map(({ id }) => id)).toEqual(
          finds.replace("-- finds: ", "").split(", "),
        );

        const { id, api_url, db_url } = report.sandbox;
        const copy = new Backend(emulator.status, api_url, db_url);
        await copy.snapshot(id);
        for (const finding of found) {
          await repeat(finding, copy);
          await copy.restore(id);
        }
        await emulator.control("DELETE", `/snapshots/${id}`);
      });
    }
  });
}
