import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The binary named by `EMULATOR_BIN`, else the one packed for this system. */
export function findBinary(): string {
  if (process.env.EMULATOR_BIN) return process.env.EMULATOR_BIN;
  const system = `${process.platform}-${process.arch}`;
  const name = process.platform === "win32" ? "emulator.exe" : "emulator";
  const packed = fileURLToPath(
    new URL(`../native/${system}/${name}`, import.meta.url),
  );
  if (existsSync(packed)) return packed;
  throw new Error(
    `This package holds no emulator for ${system}. Build one with cargo and set EMULATOR_BIN to its path.`,
  );
}
