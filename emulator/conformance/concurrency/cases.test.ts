import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { sandboxes } from "./databases.mjs";
import { runFile } from "./run.mjs";

const project = { "config.toml": "" };
const test = testOn(project);
const cases = new URL("cases/", import.meta.url);

describe.for(readdirSync(cases))("%s", { timeout: 120_000 }, (name) => {
  const path = fileURLToPath(new URL(name, cases));

  test("has Postgres's outcomes in a sandbox", async ({ emulator }) => {
    const freshDatabase = sandboxes(emulator.apiUrl, emulator.serviceRoleKey);
    const { failures } = await runFile(path, { freshDatabase });
    expect(failures).toEqual([]);
  });

  test("has Postgres's outcomes on disk", async () => {
    const server = await new Workspace(project).serve();
    const freshDatabase = async () => {
      await server.reset();
      return { url: server.dbUrl };
    };
    const { failures } = await runFile(path, { freshDatabase });
    expect(failures).toEqual([]);
  });
});
