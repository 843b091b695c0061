// `npm run layers`: fails if a module of the engine uses one that is not below it.
// The layers are those that the crate's opening comment lists, so the list cannot go stale.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const source = fileURLToPath(
  new URL("../emulator/engine/src", import.meta.url),
);

/**
 * Each module's line in the list, counted from the top.
 * @returns {Map<string, number>}
 */
function readLayers() {
  const comment = readFileSync(join(source, "lib.rs"), "utf8");
  const lines = comment.split(/\/\/! ```(?:text)?\r?\n/)[1]?.split("\n") ?? [];
  return new Map(
    lines.flatMap((line, depth) => {
      const names = /^\/\/! (\w+(?: \w+)*) {2}/.exec(line)?.[1]?.split(" ");
      return (names ?? []).map((name) => [name, depth]);
    }),
  );
}

/**
 * The first name of each path that leaves a file's top-level module. `{` stands for a group.
 * @param {string[]} module the file's path of modules
 * @param {string} text
 * @returns {string[]}
 */
function reached(module, text) {
  const code = text.replace(/\/\/.*/g, "").split("#[cfg(test)]")[0] ?? "";
  const root = `(?<!::)\\b(?:crate|(?:super::){${module.length - 1}}super)`;
  const paths = code.matchAll(new RegExp(`${root}::(\\w+|[{*])`, "g"));
  return [...new Set(Array.from(paths, (path) => path[1] ?? ""))];
}

const layers = readLayers();
const files = readdirSync(source, { recursive: true, encoding: "utf8" });
const faults = files
  .filter((file) => file.endsWith(".rs") && file !== "lib.rs")
  .flatMap((file) => {
    const module = file
      .slice(0, -3)
      .split(sep)
      .filter((name) => name !== "mod");
    const [own = ""] = module;
    const depth = layers.get(own);
    if (depth === undefined) return [`${file}: lib.rs does not list ${own}`];
    return reached(module, readFileSync(join(source, file), "utf8"))
      .filter((name) => name !== own && (layers.get(name) ?? -1) <= depth)
      .map((name) => `${file}: crate::${name} is no module below ${own}`);
  });

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
