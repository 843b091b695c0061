import { fileURLToPath } from "node:url";

/** A value of `NODE_OPTIONS` that also loads `supabase-emulator/register`. */
export function withRegister(options: string = ""): string {
  const file = fileURLToPath(new URL("../bin/preload.cjs", import.meta.url));
  const flag = `--require ${JSON.stringify(file)}`;
  return options.includes(flag) ? options : `${options} ${flag}`.trim();
}
