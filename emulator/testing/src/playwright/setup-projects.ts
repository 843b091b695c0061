// Projects that others depend on. Their tests may run in several workers, and all
// write to one sandbox. The projects that follow start from a snapshot of it.
import { createHash } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FullProject, TestInfo } from "@playwright/test";
import type { Emulator } from "../emulator.js";
import { Sandbox, type SandboxAddress } from "../sandbox.js";

export function isSetupProject(
  info: TestInfo,
  { name }: FullProject = info.project,
): boolean {
  return info.config.projects.some((it) => it.dependencies.includes(name));
}

/** The same in every run, so that one with `--no-deps` finds the last set-up. */
export function setupSnapshot({ config }: TestInfo): string {
  const run = JSON.stringify([config.configFile, config.shard]);
  return `setup-${createHash("sha256").update(run).digest("hex").slice(0, 12)}`;
}

/** What the sandboxes of a test's project copy. */
export async function projectStart(
  emulator: Emulator,
  info: TestInfo,
): Promise<string> {
  const { name, dependencies } = info.project;
  const isTeardown = info.config.projects.some((it) => it.teardown === name);
  if (dependencies.length === 0 && !isTeardown) return "@main";
  const snapshot = setupSnapshot(info);
  const kept = await emulator.control<{ name: string }[]>("GET", "/snapshots");
  return kept.some((it) => it.name === snapshot) ? snapshot : "@main";
}

/** The run's sandbox for set-up projects. The first worker to name one in a file wins. */
export async function setupSandbox(
  emulator: Emulator,
  info: TestInfo,
): Promise<Sandbox> {
  const { outputDir } =
    info.config.projects.find((it) => isSetupProject(info, it)) ?? info.project;
  const file = join(outputDir, `.emulator-setup-${process.ppid}`);
  const from = await projectStart(emulator, info);
  const own = await emulator.createSandbox({ from });
  const id = await claim(file, own.id);
  if (id === own.id) return own;
  await own.delete();
  const living = await emulator.control<SandboxAddress[]>("GET", "/sandboxes");
  const address = living.find((it) => it.id === id);
  if (address) return new Sandbox(emulator.status, address);
  // In UI mode the file can outlive the sandbox.
  await rm(file, { force: true });
  return setupSandbox(emulator, info);
}

/** Gives what a file holds, after filling it with `text` if it was not there. */
async function claim(file: string, text: string): Promise<string> {
  const draft = `${file}.${process.pid}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(draft, text);
  await link(draft, file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
  await rm(draft);
  return readFile(file, "utf8");
}
