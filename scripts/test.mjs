// `npm test`: installs and builds what the tests need, and runs them all.
// With `-- --loopback` they then have no other network, if the machine allows.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { findChromium } from "./chromium.mjs";
import { obstacle, runOnLoopback } from "./loopback.mjs";
import { python, pythonPackage } from "./python.mjs";
import { debugBinary, install, root, run } from "./workspace.mjs";

const { values } = parseArgs({ options: { loopback: { type: "boolean" } } });

// It mostly waits for downloads, so it runs beside the other steps.
const pythonInstalled = once(
  spawn(process.execPath, ["scripts/python.mjs"], {
    cwd: root,
    stdio: "inherit",
  }),
  "exit",
);
install();
if (!findChromium()) run("npx", ["playwright", "install", "chromium"]);
run("npm", ["run", "build:pages"]);
run("npm", ["run", "build", "--workspace", "emulator/testing"]);
run("cargo", ["build", "--workspace", "--all-targets", "--locked"]);
if ((await pythonInstalled)[0] !== 0) process.exit(1);
process.env.EMULATOR_BIN ??= debugBinary;

let test = run;
if (values.loopback) {
  const reason = obstacle();
  if (reason === undefined) test = runOnLoopback;
  console.log(
    reason === undefined
      ? "The tests run with only loopback."
      : `The tests run with the machine's network, as it gives them no namespace: ${reason}`,
  );
}
test("cargo", ["test", "--workspace", "--locked"]);
test("npm", ["run", "test:conformance"]);
test(python, ["-m", "pytest", "--quiet"], pythonPackage);
test("npm", ["run", "test", "--workspace", "app", "--if-present"]);
test("npm", ["run", "test:browser"]);
