// Rewrites emulator/server/hot-code.ld, which has the linker put side by side the functions that a
// start and common requests run. Linux maps code 64 kB at a time, so scattered ones take more memory.
// It needs Valgrind, and a release built with CARGO_PROFILE_RELEASE_STRIP=none.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./benchmark/server.mjs";
import { emulator } from "./benchmark/supabase.mjs";
import { releaseBinary, root } from "./workspace.mjs";

/** To spare itself a longer name, a pattern may take in this many bytes of code that never ran. */
const MOST_COLD_BYTES = 2000;
/** The end of a Rust symbol, which differs between builds. */
const HASH = /17h[0-9a-f]{16}E.*/;

/** @typedef {{ name: string, size: number, hasRun: boolean }} Code */

/**
 * @param {string} binary
 * @returns {Promise<Set<string>>}
 */
async function functionsRun(binary) {
  const { server, loads } = await emulator(binary).prepare();
  await server.stop();
  const profile = join(scratchFolder(), "profile");
  const options = ["--demangle=no", `--callgrind-out-file=${profile}`];
  server.command = [
    "valgrind",
    "--tool=callgrind",
    ...options,
    ...server.command,
  ];
  await server.start(loads.read);
  for (const load of Object.values(loads)) await server.send(load);
  await server.stop();
  const calls = readFileSync(profile, "utf8").matchAll(
    /^c?fn=\(\d+\) ([^'\n]+)/gm,
  );
  return new Set(Array.from(calls, ([, name]) => name ?? ""));
}

/**
 * Few beginnings of names that take in all that has run, for names that share `length` characters.
 * @param {Code[]} functions
 * @param {number} length
 * @returns {string[]}
 */
function beginnings(functions, length) {
  const name = functions.find((it) => it.hasRun)?.name;
  if (name === undefined) return [];
  const cold = functions.reduce(
    (sum, it) => sum + (it.hasRun ? 0 : it.size),
    0,
  );
  if (length > name.length) return [name];
  if (cold <= MOST_COLD_BYTES) return [`${name.slice(0, length)}*`];
  /** @type {Map<string | undefined, Code[]>} */
  const byNext = new Map();
  for (const it of functions) {
    const next = it.name[length];
    if (!byNext.get(next)?.push(it)) byNext.set(next, [it]);
  }
  return [...byNext.values()].flatMap((part) => beginnings(part, length + 1));
}

const binary = process.env.EMULATOR_BIN ?? releaseBinary;
const run = await functionsRun(binary);
const symbols = execFileSync("nm", ["-S", binary], {
  encoding: "utf8",
  maxBuffer: Infinity,
});
const functions = Array.from(
  symbols.matchAll(/^\w+ (\w+) t (.+)/gim),
  ([, size = "", name = ""]) => ({
    name: name.replace(HASH, "17h*"),
    size: parseInt(size, 16),
    hasRun: run.has(name),
  }),
);
// The compiler gives the functions that it thinks rare their own prefix. They are small, and some run.
const sections = ["unlikely.*", ...beginnings(functions, 0)]
  .sort()
  .map((name) => `.text.${name}\n`);
writeFileSync(
  join(root, "emulator/server/hot-code.ld"),
  `/* Written by scripts/hot-code.mjs. */\nSECTIONS { .text.hot : { *(\n${sections.join("")}) } } INSERT BEFORE .text;\n`,
);
