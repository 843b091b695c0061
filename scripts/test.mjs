// `npm test`: installs and builds what the tests need, and runs them all.
// With `-- --loopback` they then have no other network, if the machine allows.
import { parseArgs } from "node:util";
import { findChromium } from "./chromium.mjs";
import { obstacle, runOnLoopback } from "./loopback.mjs";
import { install, run } from "./workspace.mjs";

const { values } = parseArgs({ options: { loopback: { type: "boolean" } } });

install();
if (!findChromium()) run("npx", ["playwright", "install", "chromium"]);
run("npm", ["run", "build:pages"]);
run("npm", ["run", "build", "--workspace", "emulator/testing"]);
run("cargo", ["build", "--workspace", "--all-targets", "--locked"]);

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
test("npm", ["run", "test", "--workspace", "app", "--if-present"]);
test("npm", ["run", "test:browser"]);
