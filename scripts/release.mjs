// `npm run release`: writes this system's binary and npm tarball to `release/`.
// With `-- --binaries DIR` it builds no binary, and packs each
// `DIR/<system>/emulator` for npm and pip.
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { packForSystems, packForThisSystem, systems } from "./packages.mjs";
import {
  binaryName,
  buildRelease,
  install,
  releaseBinary,
  root,
} from "./workspace.mjs";

const { values } = parseArgs({ options: { binaries: { type: "string" } } });
const output = join(root, "release");

if (values.binaries === undefined) {
  buildRelease();
  rmSync(output, { recursive: true, force: true });
  mkdirSync(output);
  copyFileSync(releaseBinary, join(output, binaryName));
  packForThisSystem(releaseBinary, output);
  console.log(`The binary and the npm tarball are in ${output}`);
} else {
  /** @type {[system: string, binary: string][]} */
  const binaries = [];
  for (const system of Object.keys(systems)) {
    const name = system.startsWith("win32") ? "emulator.exe" : "emulator";
    const binary = resolve(values.binaries, system, name);
    if (existsSync(binary)) binaries.push([system, binary]);
    else console.error(`${system} is left out, as there is no ${binary}`);
  }
  if (binaries.length === 0) process.exit(1);
  install();
  for (const folder of ["npm", "wheels"])
    rmSync(join(output, folder), { recursive: true, force: true });
  packForSystems(binaries, output);
  console.log(`The npm tarballs and the wheels are in ${output}`);
}
