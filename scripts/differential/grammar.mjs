// Makes text by the rules of grammar.txt.
import { readFileSync } from "node:fs";

/** @import { Random } from "./random.mjs" */

/**
 * @param {string} file
 * @returns {Map<string, string[]>} The choices on each `name: a ¦ b` line.
 */
export function readChoices(file) {
  const lines = readFileSync(new URL(file, import.meta.url), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));
  return new Map(
    lines.map((line) => {
      const colon = line.indexOf(": ");
      return [line.slice(0, colon), line.slice(colon + 2).split(" ¦ ")];
    }),
  );
}

export const rules = readChoices("grammar.txt");

/** From this depth on, a rule takes its first choice, and so comes to an end. */
const deepest = 8;

/**
 * @param {Random} random
 * @param {string} name
 * @returns {string}
 */
export function generate(random, name, depth = 0) {
  const [, least, most] = /^(\d+)\.\.(\d+)$/.exec(name) ?? [];
  if (least && most) {
    const number = random.between(Number(least), Number(most));
    return String(number).padStart(least.length, "0");
  }
  const choices = rules.get(name);
  if (!choices) throw new Error(`grammar.txt has no rule "${name}"`);
  return random
    .pick(depth < deepest ? choices : choices.slice(0, 1))
    .replaceAll("␤", "\n")
    .replace(/‹(.+?)([?+]?)›/g, (_, inner, count) =>
      random
        .several(count === "?" ? 0 : 1, count === "+" ? 4 : 1, () =>
          generate(random, inner, depth + 1),
        )
        .join(""),
    );
}
