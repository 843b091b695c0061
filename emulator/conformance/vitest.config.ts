import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { debugBinary } from "../../scripts/workspace.mjs";

process.env.EMULATOR_BIN ??= debugBinary;

// A test waits for its server or a timer, so two cores can take three files at once.
const workers = Math.max(availableParallelism() - 1, 3);

export default defineConfig({
  resolve: {
    alias: {
      "supabase-emulator": fileURLToPath(
        new URL("../testing/src/index.ts", import.meta.url),
      ),
    },
  },
  test: {
    maxWorkers: workers,
    // Without isolation, Vitest fails the run if it ends a worker that is idle.
    minWorkers: workers,
    // A process for each file would load supabase-js again, at 0.6 s of CPU a time.
    isolate: false,
    setupFiles: "harness/each-file.ts",
    testTimeout: 30_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 10_000, interval: 20 } },
  },
});
