// The environment in which the Python package is tested and checked.
// `node scripts/python.mjs` makes it, unless it has what is required.
import { copyFileSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { root, run } from "./workspace.mjs";

const windows = process.platform === "win32";
const environment = join(root, "target/python");

export const pythonPackage = join(root, "emulator/python");
export const systemPython = windows ? "python" : "python3";
export const python = join(
  environment,
  windows ? "Scripts/python.exe" : "bin/python",
);

/** @returns {void} */
function install() {
  const wanted = join(pythonPackage, "requirements-dev.txt");
  const installed = join(environment, "requirements.txt");
  if (
    existsSync(installed) &&
    readFileSync(installed).equals(readFileSync(wanted))
  )
    return;
  run(systemPython, ["-m", "venv", environment]);
  const flags = ["--quiet", "--no-compile", "--disable-pip-version-check"];
  run(python, ["-m", "pip", "install", ...flags, "-r", wanted]);
  copyFileSync(wanted, installed);
}

if (realpathSync(process.argv[1] ?? ".") === fileURLToPath(import.meta.url))
  install();
