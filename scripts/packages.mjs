// Makes the npm tarballs and the wheels from binaries that are already built.
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { pythonPackage, systemPython } from "./python.mjs";
import { root, run } from "./workspace.mjs";

/**
 * Node's name for each system, and the platform tag of its wheel. The Linux
 * binaries are static, so they suit either C library.
 * @type {Record<string, string>}
 */
export const systems = {
  "linux-x64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
  "linux-arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
  "darwin-arm64": "macosx_11_0_arm64",
  "darwin-x64": "macosx_10_12_x86_64",
  "win32-x64": "win_amd64",
};

const testing = join(root, "emulator/testing");
/** @type {{ name: string, version: string, license: string }} */
const manifest = JSON.parse(
  readFileSync(join(testing, "package.json"), "utf8"),
);

/**
 * Writes one tarball.
 * @param {string} output
 * @param {object} contents Its package.json.
 * @param {Record<string, string>} files Where each file or folder comes from.
 * @returns {void}
 */
function pack(output, contents, files) {
  mkdirSync(output, { recursive: true });
  const folder = mkdtempSync(join(output, "unpacked-"));
  const all = { ...files, LICENSE: join(root, "LICENSE") };
  for (const [name, source] of Object.entries(all))
    cpSync(source, join(folder, name), { recursive: true });
  const json = JSON.stringify(contents, null, 2);
  writeFileSync(join(folder, "package.json"), `${json}\n`);
  run("npm", ["pack", "--loglevel=warn", `./${basename(folder)}`], output);
  rmSync(folder, { recursive: true });
}

/**
 * The package that users import. The optional dependencies are added only here,
 * as `npm ci` in this repository would look for them in a registry.
 * @param {string} output
 * @param {Record<string, string>} files
 * @param {Record<string, string>} [optionalDependencies]
 * @returns {void}
 */
function packMain(output, files, optionalDependencies) {
  run("npm", ["run", "build"], testing);
  const unneeded = { scripts: undefined, devDependencies: undefined };
  pack(
    output,
    { ...manifest, ...unneeded, optionalDependencies },
    { ...files, bin: join(testing, "bin"), dist: join(testing, "dist") },
  );
}

/**
 * One tarball that holds this system's binary itself.
 * @param {string} binary
 * @param {string} output
 * @returns {void}
 */
export function packForThisSystem(binary, output) {
  const system = `${process.platform}-${process.arch}`;
  packMain(output, { [`native/${system}/${basename(binary)}`]: binary });
}

/**
 * A tarball and a wheel for each system, and the tarball that depends on those.
 * @param {[system: string, binary: string][]} binaries
 * @param {string} output
 * @returns {void}
 */
export function packForSystems(binaries, output) {
  const { version, license } = manifest;
  /** @type {Record<string, string>} */
  const optional = {};
  for (const [system, binary] of binaries) {
    // A zip file or a download loses the mode.
    chmodSync(binary, 0o755);
    const name = `${manifest.name}-${system}`;
    const [os, cpu] = system.split("-");
    const description = `The ${system} binary of ${manifest.name}.`;
    const about = { name, version, description, license };
    pack(
      join(output, "npm"),
      { ...about, os: [os], cpu: [cpu], preferUnplugged: true },
      { [basename(binary)]: binary },
    );
    optional[name] = version;

    process.env.EMULATOR_WHEEL_BINARY = binary;
    process.env.EMULATOR_WHEEL_PLATFORM = systems[system];
    const flags = ["--quiet", "--no-deps", "--disable-pip-version-check"];
    const to = ["--wheel-dir", join(output, "wheels")];
    run(systemPython, ["-m", "pip", "wheel", ...flags, ...to, pythonPackage]);
  }
  packMain(join(output, "npm"), {}, optional);
}
