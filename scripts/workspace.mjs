// The steps that `npm start`, `npm run dev`, `npm test` and the release share.
// They run before anything is installed, so they import only from Node.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const windows = process.platform === "win32";
const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

export const binaryName = windows ? "emulator.exe" : "emulator";
export const debugBinary = join(target, "debug", binaryName);
export const releaseBinary = join(target, "release", binaryName);

/** @typedef {[program: string, ...args: string[]]} Command */

/**
 * @param {string} program
 * @param {string} cwd
 * @returns {{ cwd: string, stdio: "inherit", shell: boolean }}
 */
function optionsOf(program, cwd) {
  return { cwd, stdio: "inherit", shell: windows && program.startsWith("np") };
}

/**
 * @param {string} program
 * @returns {void}
 */
function reportMissing(program) {
  console.error(`Cannot run ${program}. Install it and try again.`);
}

/**
 * Runs a program to its end, and exits if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {string} [cwd]
 * @returns {void}
 */
export function run(program, args, cwd = root) {
  const { status, error } = spawnSync(program, args, optionsOf(program, cwd));
  if (error) reportMissing(program);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * Runs lists of commands side by side, each in its order up to a failure.
 * Exits after them all if one has failed.
 * @param {...Command[]} lanes
 * @returns {Promise<void>}
 */
export async function runSideBySide(...lanes) {
  const runLane = async (/** @type {Command[]} */ commands) => {
    for (const [program, ...args] of commands) {
      const child = spawn(program, args, optionsOf(program, root));
      const [status] = await once(child, "exit").catch(() => [
        reportMissing(program),
      ]);
      if (status !== 0) return false;
    }
    return true;
  };
  if ((await Promise.all(lanes.map(runLane))).includes(false)) process.exit(1);
}

/**
 * Runs programs side by side until one ends or this script is told to stop.
 * @param {Command[]} commands
 * @returns {void}
 */
export function runUntilStopped(commands) {
  const children = commands.map(([program, ...args]) =>
    spawn(program, args, { cwd: root, stdio: "inherit" }),
  );
  const stop = () => children.forEach((child) => child.kill());
  process.on("SIGINT", stop).on("SIGTERM", stop);
  for (const child of children) {
    child.on("exit", (code) => {
      process.exitCode ||= code ?? 0;
      stop();
    });
  }
}

/**
 * When a file, or anything in a folder, last changed. 0 if it is missing.
 * @param {string} path
 * @returns {number}
 */
function changed(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const sources = readdirSync(join(root, path)).filter(
    (name) => name !== "dist" && name !== "node_modules",
  );
  return Math.max(0, ...sources.map((name) => changed(join(path, name))));
}

/**
 * Installs the npm packages, unless they are newer than the lock file.
 * @returns {void}
 */
export function install() {
  if (changed("node_modules/.package-lock.json") < changed("package-lock.json"))
    run("npm", ["ci", "--include=dev"]);
}

/**
 * Builds the app and the console, then the release binary that holds them.
 * Pages that are up to date are left alone, since new ones mean linking again.
 * @returns {void}
 */
export function buildRelease() {
  install();
  for (const page of ["app", "emulator/console"]) {
    const sources = Math.max(changed(page), changed("package-lock.json"));
    if (changed(`${page}/dist`) <= sources)
      run("npm", ["run", "build", "--workspace", page]);
  }
  run("cargo", ["build", "--release", "--locked"]);
}
