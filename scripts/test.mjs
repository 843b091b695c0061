// `npm test`: installs what the tests need and runs them all.
import { findChromium } from "./chromium.mjs";
import { install, run } from "./workspace.mjs";

install();
if (!findChromium()) run("npx", ["playwright", "install", "chromium"]);
run("npm", ["run", "build:pages"]);
run("cargo", ["build", "--workspace", "--all-targets", "--locked"]);
run("cargo", ["test", "--workspace", "--locked"]);
run("npm", ["run", "test:conformance"]);
run("npm", ["run", "test", "--workspace", "app", "--if-present"]);
run("npm", ["run", "test:browser"]);
