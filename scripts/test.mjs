// `npm test`: installs and builds what the tests need, and runs them all.
// With `-- --loopback` they then have no other network, if the machine allows.
import { parseArgs } from "node:util";
import { findChromium } from "./chromium.mjs";
import { obstacle, onLoopback } from "./loopback.mjs";
import { python, pythonPackage } from "./python.mjs";
import { debugBinary, install, run, runSideBySide } from "./workspace.mjs";

const { values } = parseArgs({ options: { loopback: { type: "boolean" } } });

install();
if (!findChromium()) run("npx", ["playwright", "install", "chromium"]);
// A debug binary reads the pages as it runs, so its build need not wait for them.
await runSideBySide(
  [["cargo", "build", "--workspace", "--all-targets", "--locked"]],
  [
    [process.execPath, "scripts/python.mjs"],
    ["npm", "run", "build", "--workspace", "emulator/testing"],
    ["npm", "run", "build:pages"],
  ],
);
process.env.EMULATOR_BIN ??= debugBinary;

/** @type {typeof onLoopback} */
let test = (command) => command;
if (values.loopback) {
  const reason = obstacle();
  if (reason === undefined) test = onLoopback;
  console.log(
    reason === undefined
      ? "The tests run with only loopback."
      : `The tests run with the machine's network, as it gives them no namespace: ${reason}`,
  );
}
// These mostly use one core each. The two suites after them have workers for all the cores.
await runSideBySide(
  [test(["cargo", "test", "--workspace", "--locked"])],
  [
    test([python, "-m", "pytest", "--quiet", pythonPackage]),
    test(["npm", "run", "test", "--workspace", "app", "--if-present"]),
  ],
);
await runSideBySide([
  test(["npm", "run", "test:conformance"]),
  test(["npm", "run", "test:browser"]),
]);
