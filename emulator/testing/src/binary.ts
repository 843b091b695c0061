import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/**
 * The binary named by `EMULATOR_BIN`, else the one packed with this package,
 * else that of the optional package for this system.
 */
export function findBinary(): string {
  if (process.env.EMULATOR_BIN) return process.env.EMULATOR_BIN;
  const system = `${process.platform}-${process.arch}`;
  const name = process.platform === "win32" ? "emulator.exe" : "emulator";
  const packed = fileURLToPath(
    new URL(`../native/${system}/${name}`, import.meta.url),
  );
  if (existsSync(packed)) return packed;
  const optional = `supabase-emulator-${system}`;
  try {
    return createRequire(import.meta.url).resolve(`${optional}/${name}`);
  } catch (cause) {
    throw new Error(
      `No emulator for ${system} is installed. Install ${optional}, which --omit=optional leaves out, or build one with cargo and set EMULATOR_BIN to its path.`,
      { cause },
    );
  }
}
