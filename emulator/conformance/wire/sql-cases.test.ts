import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect } from "vitest";
import { testOn } from "../harness/index.js";
import { runFile } from "../sql/run.mjs";

const test = testOn({ "config.toml": "" });
const cases = new URL("../sql/cases/", import.meta.url);

for (const name of readdirSync(cases).filter((name) => name.endsWith(".slt"))) {
  test(`${name} gives Postgres's answers over the wire`, async ({
    sandbox,
  }) => {
    const path = fileURLToPath(new URL(name, cases));
    const { failures } = await runFile(sandbox.dbUrl, path);
    expect(failures).toEqual([]);
  });
}

describe.for(["large-tables.slt", "large-rewrites.slt"])("%s", (name) => {
  test.for([
    ["seqscan", "sort", "hashjoin"],
    ["indexscan", "bitmapscan", "nestloop"],
    ["bitmapscan", "indexonlyscan", "incremental_sort"],
  ])(
    "gives the same answers without %s, %s and %s",
    async (ways, { sandbox }) => {
      const path = fileURLToPath(new URL(name, cases));
      const before = ways.map((way) => `set enable_${way} = off`).join(";");
      const { failures } = await runFile(sandbox.dbUrl, path, { before });
      expect(failures).toEqual([]);
    },
  );
});
