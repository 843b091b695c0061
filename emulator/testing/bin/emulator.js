#!/usr/bin/env node
import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { findBinary } from "../dist/binary.js";
import { withRegister } from "../dist/node-options.js";

// A binary that is missing or cannot start gets one line, not a stack trace.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

// The binary answers as the Supabase CLI when it is run by that name.
const override = process.env.SUPABASE_CLI_BINARY_OVERRIDE;
const isSupabase = override && resolve(override) === process.argv[1];

// What `exec` or `mutate` runs passes on the sandbox of each request.
if (process.argv.includes("exec") || process.argv.includes("mutate"))
  process.env.NODE_OPTIONS = withRegister(process.env.NODE_OPTIONS);

const child = spawn(findBinary(), process.argv.slice(2), {
  stdio: "inherit",
  argv0: isSupabase ? "supabase" : undefined,
});
// On Windows the console tells the binary too, and `kill` would cut its stop short.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
