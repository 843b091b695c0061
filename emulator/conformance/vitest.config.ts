import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { debugBinary } from "../../scripts/workspace.mjs";

process.env.EMULATOR_BIN ??= debugBinary;

export default defineConfig({
  resolve: {
    alias: {
      "supabase-emulator": fileURLToPath(
        new URL("../testing/src/index.ts", import.meta.url),
      ),
    },
  },
  test: {
    // The tests mostly wait for a server, so two cores can take two files at once.
    maxWorkers: Math.max(availableParallelism() - 1, 2),
    testTimeout: 30_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 10_000, interval: 20 } },
  },
});
