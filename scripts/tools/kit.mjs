// Installs the tools from their registries into one folder, and puts them on the PATH.
// No package's install script runs, since some would download programs from elsewhere.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { call } from "./programs.mjs";

export const kit = process.env.TOOLS_DIR ?? join(tmpdir(), "emulator-tools");

const CONDA = ["postgresql=17", "pgvector", "nodejs=22"];
const NPM = [
  "supabase@3.5.0",
  "@supabase/postgres-meta@0.99.0",
  "prisma@6.19.3",
  "@prisma/adapter-pg@6.19.3",
  "drizzle-kit@0.31.11",
  "drizzle-orm@0.45.4",
  "pg-boss@12.40.0",
];
const PYPI = [
  "alembic==1.20.1",
  "SQLAlchemy==2.1.10",
  "Django==5.2.20",
  "psycopg[binary]==3.3.11",
];

/**
 * @param {string} folder Where they go, within the kit. Nothing is done if it is there.
 * @param {(path: string) => void} install
 * @param {string} bin Their programs, within that folder.
 * @returns {void}
 */
function provide(folder, install, bin = "bin") {
  const path = join(kit, folder);
  mkdirSync(kit, { recursive: true });
  if (!existsSync(join(path, bin))) install(path);
  process.env.PATH = join(path, bin) + delimiter + process.env.PATH;
}

/** @returns {void} */
export function installPostgres() {
  const flags = [
    "--yes",
    "--quiet",
    "--override-channels",
    "-c",
    "conda-forge",
  ];
  provide("conda", (path) =>
    call("micromamba", ["create", ...flags, "-p", path, ...CONDA]),
  );
}

/** @returns {void} */
export function installTools() {
  installPostgres();
  const npm = () => {
    writeFileSync(join(kit, "package.json"), '{"type": "module"}');
    call(
      "npm",
      ["install", "--ignore-scripts", "--no-audit", "--no-fund", ...NPM],
      { cwd: kit },
    );
  };
  provide("node_modules", npm, ".bin");
  provide("python", (path) => {
    call("python3", ["-m", "venv", path]);
    call(join(path, "bin/pip"), [
      "install",
      "--disable-pip-version-check",
      ...PYPI,
    ]);
  });
}
