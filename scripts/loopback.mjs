// `node scripts/loopback.mjs COMMAND...` runs a command in a network namespace
// of its own, where the only interface is loopback. It needs Linux, with
// `unshare` and `ip`.
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { run } from "./workspace.mjs";

const unshare = [
  // Anyone but root needs a user namespace too, to be allowed to bring `lo` up.
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  "--net",
  ...["sh", "-c", 'PATH="$PATH:/sbin" ip link set lo up && exec "$@"', "sh"],
];

/**
 * Why this machine cannot make such a namespace, if it cannot.
 * @returns {string | undefined}
 */
export function obstacle() {
  const { status, error, stderr } = spawnSync("unshare", [...unshare, "true"]);
  if (status !== 0) return error?.message ?? String(stderr).trim();
  return undefined;
}

/**
 * A command that runs this one with only loopback.
 * @param {import("./workspace.mjs").Command} command
 * @returns {import("./workspace.mjs").Command}
 */
export function onLoopback(command) {
  return ["unshare", ...unshare, ...command];
}

const [, script = ".", program, ...args] = process.argv;
if (realpathSync(script) === fileURLToPath(import.meta.url)) {
  if (!program) {
    console.error("Usage: node scripts/loopback.mjs COMMAND...");
    process.exit(2);
  }
  run("unshare", [...unshare, program, ...args], process.cwd());
}
