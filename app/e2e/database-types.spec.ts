import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { format } from "prettier";
import { findBinary } from "supabase-emulator";

test("the app's database types are those of its migrations", async () => {
  const data = mkdtempSync(join(tmpdir(), "types-"));
  const generated = execFileSync(
    findBinary(),
    ["gen", "types", "--project", "fixtures/portfolio", "--data", data],
    { encoding: "utf8" },
  );
  rmSync(data, { recursive: true });
  expect(readFileSync("app/src/lib/database.types.ts", "utf8")).toBe(
    await format(generated, { parser: "typescript" }),
  );
});
