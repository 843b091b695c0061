// The prelude runs in Deno before a function's own code, and makes Deno act as Supabase's edge
// runtime does. Its files are joined into one module, after `settings` (see process.rs).
//
// This one talks to the emulator: reports go to standard output, and instructions come on
// standard input, a line each (see worker/mod.rs).
/* global Deno, drain */

const { exit, stdin, stdout } = Deno;
const setVariable = Deno.env.set.bind(Deno.env);

/** Where the process belongs. Until `awaitSandbox` returns, it is a spare and this is empty. */
const sandbox = { offsetMicros: 0 };

function report(text) {
  stdout.writeSync(new TextEncoder().encode(`\u0001${text}\n`));
}

/** Blocks until the process is given a sandbox. It reads no further than that line. */
export function awaitSandbox() {
  report("waiting");
  const [bytes, next] = [[], new Uint8Array(1)];
  while (next[0] !== 10) {
    if (stdin.readSync(next) === null) exit();
    bytes.push(next[0]);
  }
  const line = new TextDecoder().decode(new Uint8Array(bytes));
  Object.assign(sandbox, JSON.parse(line));
  for (const [name, value] of Object.entries(sandbox.variables))
    setVariable(name, value);
}

/** The emulator holds our standard input open, so this ends the process however the emulator ends. */
export async function followInstructions() {
  let rest = "";
  for await (const bytes of stdin.readable) {
    const lines = (rest + new TextDecoder().decode(bytes)).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line === "drain") {
        drain().then(() => exit());
      } else {
        sandbox.offsetMicros = line.split(" ")[1];
        report(line);
      }
    }
  }
  exit();
}
