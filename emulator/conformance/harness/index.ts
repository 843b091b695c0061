// Runs tests against the real binary: one server for each project in a file,
// and one sandbox for each test.
import type { LaunchedEmulator, Sandbox } from "supabase-emulator";
import { describe, test, type TestAPI } from "vitest";
import type { Files } from "./folder.js";
import { generations, type Generation } from "./generations.js";
import { serverOf } from "./servers.js";

export type { Files } from "./folder.js";
export { generations } from "./generations.js";
export { signToken } from "./tokens.js";
export { Workspace } from "./workspace.js";

interface Fixtures {
  emulator: LaunchedEmulator;
  generation: Generation | undefined;
  sandbox: Sandbox;
}

/** A `test` whose tests may ask for `sandbox` and `emulator`. */
export type ProjectTest = TestAPI<Fixtures>;

/** Gives a `test` for a project: the URL of its folder, or its files. */
export function testOn(project: URL | Files): ProjectTest {
  return test.extend<Fixtures>({
    emulator: async ({}, use) => use(await serverOf(project)),
    generation: undefined,
    sandbox: async ({ emulator, generation, task }, use) => {
      const sandbox = await emulator.createSandbox();
      if (generation) sandbox.clientFactory = generation.createClient;
      await use(sandbox);
      if (task.result?.state === "fail") {
        const explained = (await sandbox.requests()).filter(
          ({ notes }) => notes.length > 0,
        );
        for (const { method, path, notes } of explained.reverse())
          console.error(method, path, notes);
      }
      await sandbox.delete();
    },
  });
}

/** Defines tests twice, so that `sandbox` makes clients of each generation. */
export function inEachGeneration(
  base: ProjectTest,
  define: (test: ProjectTest, generation: Generation) => void,
): void {
  for (const generation of generations) {
    describe(generation.name, () =>
      define(base.extend({ generation }), generation),
    );
  }
}
