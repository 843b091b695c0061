import { createRequire } from "node:module";
import { isWindows } from "./system.js";

/**
 * The npm package's launcher, since a temporary project has no node_modules
 * above it. Windows cannot run a script, so there it is the program itself.
 */
const launcher = createRequire(import.meta.url).resolve(
  isWindows ? "deno/deno.exe" : "deno/bin.cjs",
);

/** The line of `emulator.toml` that names a Deno. `TEST_DENO` runs the tests on another. */
export function denoSetting(
  path: string = process.env.TEST_DENO ?? launcher,
): string {
  return `deno = ${JSON.stringify(path)}`;
}
