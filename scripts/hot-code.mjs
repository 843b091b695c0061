// Rewrites emulator/server/hot-code.ld, which has the linker put side by side the functions that a
// warm request runs, then those of a start, and then those that load a project. Linux maps code
// 64 kB or more at a time, so scattered ones take more memory. They also miss the processor's caches.
// It needs Valgrind, and a release with its symbols. A changed profile would rename them, so use:
//   cargo rustc --release --package emulator --bin emulator -- -C strip=none
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAndQuery } from "./benchmark/sandboxes.mjs";
import { freePort, scratchFolder, Server } from "./benchmark/server.mjs";
import { ADMIN, emulator } from "./benchmark/supabase.mjs";
import { releaseBinary, root } from "./workspace.mjs";

/** To spare itself a longer name, a pattern may take in this many bytes of code that never ran. */
const MOST_COLD_BYTES = 1000;
/** After so many requests of a kind, their plan is kept and their code has its steady path. */
const WARMING = 20;
/**
 * A pattern's end, where it reaches the hash that tells the instances of a generic function apart.
 * Edits leave hashes as they are, but another compiler or other dependencies change them.
 */
const IN_HASH = /17h[0-9a-f]{1,16}(E.*)?\*?$/;

/** @typedef {{ name: string, size: number, hasRun: boolean }} Code */

/**
 * The functions that a stopped server runs, from its next start to the end of `work`.
 * @param {import("./benchmark/server.mjs").Server} server
 * @param {() => Promise<unknown>} work
 * @returns {Promise<Set<string>>}
 */
async function functionsRun(server, work) {
  const profile = join(scratchFolder(), "profile");
  const options = ["--demangle=no", `--callgrind-out-file=${profile}`];
  const { command } = server;
  server.command = ["valgrind", "--tool=callgrind", ...options, ...command];
  await work();
  await server.stop();
  server.command = command;
  const calls = readFileSync(profile, "utf8").matchAll(
    /^c?fn=\(\d+\) ([^'\n]+)/gm,
  );
  return new Set(Array.from(calls, ([, name]) => name ?? ""));
}

/**
 * Of a warm read, of a restart and its first read, and of the other common requests, warm and not.
 * @param {string} binary
 * @returns {Promise<Set<string>[]>}
 */
async function serving(binary) {
  const { server, loads } = await emulator(binary).prepare();
  await server.stop();
  const starting = await functionsRun(server, () => server.start(loads.read));
  const answering = await functionsRun(server, async () => {
    await server.start(loads.read);
    for (const load of Object.values(loads)) await server.send(load);
  });
  /** @param {import("./benchmark/server.mjs").Call[]} calls */
  const warm = (calls) =>
    functionsRun(server, async () => {
      await server.start(loads.read);
      const rounds = Array.from({ length: WARMING }, () => calls).flat();
      for (const call of rounds) await server.send(call);
      const zero = ["--zero", String(server.pid)];
      execFileSync("callgrind_control", zero, { stdio: "pipe" });
      for (const call of rounds) await server.send(call);
    });
  const reading = await warm([loads.read]);
  return [reading, starting, await warm(Object.values(loads)), answering];
}

/**
 * Of the demo, from no data to a sandbox's first answer.
 * @param {string} binary
 * @returns {Promise<Set<string>>}
 */
async function loading(binary) {
  const port = await freePort();
  const ports = ["--port", String(port), "--db-port", "0", "--mail-port", "0"];
  const server = new Server(port, [binary, "serve", ...ports], scratchFolder());
  return functionsRun(server, async () => {
    await server.start({ path: "/auth/v1/health", headers: ADMIN });
    const id = await createAndQuery(server, "testimonials");
    const path = `/_emulator/v1/sandboxes/${id}`;
    await server.send({ path, method: "DELETE", headers: ADMIN });
  });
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
const symbols = execFileSync("nm", ["-S", binary], {
  encoding: "utf8",
  maxBuffer: Infinity,
});
let unplaced = Array.from(
  symbols.matchAll(/^\w+ (\w+) t (.+)/gim),
  ([, size = "", name = ""]) => ({ name, size: parseInt(size, 16) }),
);
/** @type {string[][]} */
const exact = [];
for (const run of [...(await serving(binary)), await loading(binary)]) {
  const functions = unplaced.map((it) => ({ ...it, hasRun: run.has(it.name) }));
  exact.push(beginnings(functions, 0));
  unplaced = unplaced.filter(({ name }) => !run.has(name));
}
// The other instances come last, so a build with other hashes still has its hot ones close together.
const anyHash = exact.map((names) =>
  names
    .filter((it) => IN_HASH.test(it))
    .map((it) => it.replace(IN_HASH, "17h*")),
);
const groups = [...exact, ...anyHash].map((names) => {
  const sections = [...new Set(names)].map((name) => `.text.${name}\n`);
  return `*(\n${sections.sort().join("")})`;
});
// The compiler gives the functions that it thinks rare their own prefix. They are small, and some run.
groups.unshift("*(.text.unlikely.*)");
writeFileSync(
  join(root, "emulator/server/hot-code.ld"),
  `/* Written by scripts/hot-code.mjs. */\nSECTIONS { .text.hot : { ${groups.join(" ")} } } INSERT BEFORE .text;\n`,
);
