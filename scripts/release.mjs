// `npm run release`: writes the binary and the npm tarball to `release/`.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  binaryName,
  buildRelease,
  releaseBinary,
  root,
  run,
} from "./workspace.mjs";

const output = join(root, "release");
const testing = join(root, "emulator/testing");
const packed = join(testing, "native", `${process.platform}-${process.arch}`);

buildRelease();
rmSync(output, { recursive: true, force: true });
for (const folder of [output, packed]) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(releaseBinary, join(folder, binaryName));
}
copyFileSync(join(root, "LICENSE"), join(testing, "LICENSE"));
run("npm", ["pack", "--pack-destination", output], testing);
for (const added of ["native", "LICENSE"])
  rmSync(join(testing, added), { recursive: true });
console.log(`The binary and the npm tarball are in ${output}`);
