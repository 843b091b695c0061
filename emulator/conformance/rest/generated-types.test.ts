import { cpSync } from "node:fs";
import { join } from "node:path";
import { format } from "prettier";
import ts from "typescript";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { project } from "./bookshop.js";

async function generate(...args: string[]) {
  const workspace = new Workspace();
  cpSync(project, join(workspace.path, "supabase"), { recursive: true });
  return { workspace, ...(await workspace.run(["gen", "types", ...args])) };
}

test("an unknown schema is an error", async () => {
  const { code, stderr } = await generate("--schema", "attic");
  expect(code).toBe(1);
  expect(stderr).toContain('schema "attic" does not exist');
});

test("the types are formatted, and describe the schema", async () => {
  const { workspace, stdout } = await generate();
  expect(stdout).toBe(
    await format(stdout, { parser: "typescript", semi: false }),
  );

  workspace.write({
    "use.ts": `${stdout}
      type Same<A, B> = [A, B] extends [B, A] ? true : false;
      type Public = Database["public"];
      export const facts: [
        Same<Tables<"shelves">, { id: number; label: string }>,
        Same<Tables<"titles">["writer"], number | null>,
        Same<Tables<"books">["keywords" | "caption"], string[] | string | null>,
        Same<Tables<{ schema: "archive" }, "books">, { id: number; title: string | null }>,
        Same<TablesInsert<"authors">, { id?: number; name: string; mentor_id?: number | null }>,
        Same<TablesUpdate<"shelves">, { id?: number; label?: string }>,
        Same<Enums<"binding">, (typeof Constants.public.Enums.binding)[number]>,
        Same<Public["Tables"]["biographies"]["Relationships"][0]["isOneToOne"], true>,
        Same<Public["Functions"]["add"], { Args: { a: number; b?: number }; Returns: number }>,
        Same<Public["Functions"]["sales"]["Returns"], { binding: "paper" | "cloth"; copies: number }[]>,
      ] = [true, true, true, true, true, true, true, true, true, true];`,
  });
  const program = ts.createProgram([join(workspace.path, "use.ts")], {
    strict: true,
    noEmit: true,
    types: [],
    lib: ["lib.es5.d.ts"],
  });
  const problems = ts
    .getPreEmitDiagnostics(program)
    .map(({ messageText }) =>
      ts.flattenDiagnosticMessageText(messageText, "\n"),
    );
  expect(problems).toEqual([]);
});
