/** A value of `NODE_OPTIONS` that also loads `supabase-emulator/register`. */
export function withRegister(options: string = ""): string {
  const flag = `--import=${new URL("../dist/register.js", import.meta.url).href}`;
  return options.includes(flag) ? options : `${options} ${flag}`.trim();
}
