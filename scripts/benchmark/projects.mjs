// How long real projects take to load from nothing, onto disk.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { printTable, show, time } from "./figures.mjs";
import { freePort, scratchFolder, Server } from "./server.mjs";

/**
 * Each entry of `folder` is a `supabase/` folder or its parent.
 * @param {string} binary
 * @param {string} folder
 * @returns {Promise<void>}
 */
export async function measureProjects(binary, folder) {
  const loaded = [];
  for (const name of readdirSync(folder)) {
    const project = join(folder, name);
    const port = await freePort();
    const flags = [
      "--project",
      project,
      "--port",
      String(port),
      "--db-port",
      "0",
      "--mail-port",
      "0",
    ];
    const server = new Server(
      port,
      [binary, "serve", ...flags],
      scratchFolder(),
    );
    const migrations = ["migrations", "supabase/migrations"]
      .map((path) => join(project, path))
      .find(existsSync);
    try {
      const elapsed = await time(() =>
        server.start({ path: "/_emulator/status.json" }),
      );
      loaded.push({
        elapsed,
        migrations: (migrations ? readdirSync(migrations) : []).filter((file) =>
          file.endsWith(".sql"),
        ).length,
      });
    } catch {
      console.log(`${name} did not load, and is not counted.`);
    }
    await server.stop();
  }
  loaded.sort((a, b) => a.elapsed - b.elapsed);
  const picks = {
    Median: loaded[Math.floor(loaded.length / 2)],
    Slowest: loaded.at(-1),
  };
  printTable(
    [
      `Of ${loaded.length} projects`,
      "From nothing to first answer",
      "Migrations",
    ],
    Object.entries(picks).map(([label, pick]) => [
      label,
      show(pick?.elapsed ?? NaN, " ms"),
      String(pick?.migrations),
    ]),
  );
}
