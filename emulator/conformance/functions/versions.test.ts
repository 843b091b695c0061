// Older releases of Deno, which npm installs on x64 Linux only.
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { Workspace } from "../harness/index.js";

const isInstalled = process.platform === "linux" && process.arch === "x64";

test.runIf(isInstalled).for(["2.4.4", "2.8.0"])(
  "Deno %s serves, with stubs and the sandbox's time",
  async (version) => {
    const path = createRequire(import.meta.url).resolve(`deno-${version}/deno`);
    const server = await new Workspace({
      "emulator.toml": denoSetting(path),
      "functions/hello/index.ts": `import "node:https"; Deno.serve(async () => Response.json([
        Deno.version.deno, new Date().getUTCFullYear(), await (await fetch("https://pay.invalid")).text(),
      ]));`,
    }).serve();
    await server.stub({ url: "https://pay.invalid", body: "paid" });
    for (const year of [2024, 2025]) {
      await server.setClock(`${year}-06-01T00:00:00Z`);
      const { data } = await server.anon().functions.invoke("hello");
      expect(data).toEqual([version, year, "paid"]);
    }
  },
);
