// `npm run dev`: the emulator on the demo's folder and the app under Vite, both
// reloading as their files change.
import { debugBinary, install, run, runUntilStopped } from "./workspace.mjs";

install();
run("npm", ["run", "build", "--workspace", "emulator/console"]);
run("cargo", ["build", "--locked"]);

process.env.VITE_SUPABASE_URL ??= "http://127.0.0.1:54321";
runUntilStopped([
  [debugBinary, "serve", "--project", "fixtures/portfolio"],
  [process.execPath, "node_modules/vite/bin/vite.js", "app"],
]);
