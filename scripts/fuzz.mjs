// `node scripts/fuzz.mjs [SECONDS] [TARGET...]`: runs libFuzzer on the parsers,
// starting from the inputs of the tests. All that it writes is in
// `emulator/fuzz/target`, an input that fails included.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./workspace.mjs";

const crate = join(root, "emulator/fuzz");
const output = join(crate, "target");

/**
 * What a pattern's first group matches in the files below a folder of `emulator/`.
 * @param {string} folder
 * @param {RegExp} pattern
 * @returns {string[]}
 */
function find(folder, pattern) {
  const path = join(root, "emulator", folder);
  const texts = readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(rs|ts|slt)$/.test(name))
    .map((name) => readFileSync(join(path, name), "utf8"));
  const matches = texts.flatMap((text) => [...text.matchAll(pattern)]);
  return [...new Set(matches.map(([, match]) => match ?? ""))];
}

const cases = "conformance/sql/cases";

/**
 * Each target's first inputs, and the source whose short strings are its words.
 * @type {Record<string, {source: string, seeds: string[]}>}
 */
const targets = {
  sql: {
    source: "syntax/src",
    seeds: find(cases, /^(?:statement|query) .*\n([^]*?)\n(?:\n|----)/gm),
  },
  plpgsql: {
    source: "syntax/src",
    seeds: find(cases, /\$\$([^]*?)\$\$/g).filter((it) => /begin/i.test(it)),
  },
  rest: {
    source: "rest/src/request",
    seeds: [
      ...find("conformance/rest", /["'`][\w/]+\?(.+?)["'`][,)]/g),
      ...find("conformance/rest", /select\(\s*"(.+?)"/g).map(
        (items) => `select=${items}`,
      ),
      'columns=a,b\napplication/json\n[{"a":1},{"b":"2"}]',
      "\ntext/csv\na,b\n1,NULL",
      "\napplication/x-www-form-urlencoded\na=1&b=%20",
    ],
  },
  text_frame: {
    source: "realtime/src",
    seeds: [
      ...find("realtime/tests", /br#"(.+?)"#/g),
      ...find("conformance/realtime", /send\('(.+?)'\)/g),
    ],
  },
  binary_frame: {
    source: "realtime/src",
    seeds: find("realtime/tests", /br#"(.+?)"#/g).flatMap((json) =>
      ["\0", "\x01"].map((kind) => `\x03\x01\x01\x01\x01\0${kind}12te${json}`),
    ),
  },
  change_filter: {
    source: "realtime/src/changes",
    seeds: find("conformance/realtime", /["'](\w+=\w+\..*?)["'][,\s]/g),
  },
};

/**
 * Builds the targets with coverage counters, and gives their folder. Naming the
 * host as the target keeps the counters out of build scripts.
 * @returns {string}
 */
function build() {
  const host = execFileSync("rustc", ["--print=host-tuple"]).toString().trim();
  process.env.RUSTFLAGS = [
    "-Cpasses=sancov-module",
    ...["level=4", "inline-8bit-counters", "pc-table", "trace-compares"].map(
      (flag) => `-Cllvm-args=-sanitizer-coverage-${flag}`,
    ),
  ].join(" ");
  copyFileSync(join(root, "Cargo.lock"), join(crate, "Cargo.lock"));
  const flags = ["--examples", "--target", host, "--target-dir", output];
  run("cargo", ["build", ...flags], crate);
  return join(output, host, "debug/examples");
}

const [seconds = "180", ...chosen] = process.argv.slice(2);
const unknown = chosen.find((name) => !(name in targets));
if (unknown || !(Number(seconds) >= 1)) {
  const names = Object.keys(targets).join(" | ");
  console.error(`Usage: node scripts/fuzz.mjs [SECONDS] [${names}]...`);
  process.exit(2);
}

const programs = build();
for (const [name, { source, seeds }] of Object.entries(targets)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const corpus = join(output, "corpus", name);
  mkdirSync(corpus, { recursive: true });
  seeds.forEach((seed, at) => writeFileSync(join(corpus, `seed-${at}`), seed));
  const words = find(source, /("[!#-[\]-~]{1,24}")/g);
  writeFileSync(`${corpus}.words`, words.join("\n"));
  const limits = [
    "-max_len=4096",
    "-len_control=0",
    "-timeout=5",
    "-rss_limit_mb=1024",
  ];
  const flags = [`-dict=${corpus}.words`, `-max_total_time=${seconds}`];
  run(join(programs, name), [...limits, ...flags, corpus], output);
}
