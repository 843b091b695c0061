// Comparing what a tool gave on the emulator with what it gave on Postgres.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../workspace.mjs";

const FOLDER = join(root, "target/tools");

/**
 * Whether the two are equal. If not, it saves both for `diff`, and says where.
 * @param {string} name
 * @param {(string | undefined)[]} texts The emulator's, then Postgres's.
 * @returns {boolean}
 */
export function agree(name, [ours = "", theirs = ""]) {
  if (ours === theirs) return true;
  const path = join(FOLDER, name.replace(/[^\w+.-]+/g, "_"));
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${path}.emulator`, ours);
  writeFileSync(`${path}.postgres`, theirs);
  console.error(`${name} differs: diff ${path}.{emulator,postgres}`);
  return false;
}

/**
 * @param {string} name
 * @param {unknown} error
 * @returns {false}
 */
export function failed(name, error) {
  const text = error instanceof Error ? error.message : String(error);
  const lines = text
    .split("\n")
    .filter((line) => !/ (NOTICE|WARNING): /.test(line));
  console.error(`${name} fails: ${lines.join("\n").slice(-1500)}`);
  return false;
}
