// Running the tools, which are told to send no telemetry and to look for no updates.
import { spawnSync } from "node:child_process";

export const QUIET = {
  DO_NOT_TRACK: "1",
  SUPABASE_TELEMETRY_DISABLED: "1",
  SUPABASE_NO_UPDATE_NOTIFIER: "1",
  CHECKPOINT_DISABLE: "1",
  PRISMA_HIDE_UPDATE_MESSAGE: "1",
  NO_COLOR: "1",
};

/**
 * Runs a program to its end. Gives what it printed, and fails with that unless it succeeds.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {{stdout: string, stderr: string}}
 */
export function call(program, args, options = {}) {
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    timeout: 600_000,
    maxBuffer: 2 ** 30,
    ...options,
    env: { ...process.env, ...QUIET, ...options.env },
    encoding: "utf8",
  });
  if (status !== 0)
    throw stderr
      ? new Error(`${stderr}${stdout}`.trim())
      : (error ?? new Error(stdout));
  return { stdout, stderr };
}

/**
 * Runs SQL and backslash commands through psql, up to the first error.
 * @param {string} url
 * @param {string} input
 * @returns {string}
 */
export function psql(url, input) {
  const flags = ["-XqAt", "--set", "ON_ERROR_STOP=1", "--file", "-"];
  return call("psql", [...flags, url], { input }).stdout;
}

/**
 * The values of a query of one column.
 * @param {string} url
 * @param {string} sql
 * @returns {string[]}
 */
export function column(url, sql) {
  return psql(url, sql).split("\n").filter(Boolean);
}
