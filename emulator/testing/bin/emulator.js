#!/usr/bin/env node
import { spawn } from "node:child_process";
import { findBinary } from "../dist/binary.js";

// A binary that is missing or cannot start gets one line, not a stack trace.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
process.on("SIGINT", () => child.kill()).on("SIGTERM", () => child.kill());
child.on("exit", (code) => process.exit(code ?? 1));
