// The servers that the tests of one file share.
import { fileURLToPath } from "node:url";
import { startEmulator, type LaunchedEmulator } from "supabase-emulator";
import { Folder, type Files } from "./folder.js";

const servers = new Map<URL | Files, Promise<LaunchedEmulator>>();
const folders: Folder[] = [];

function pathOf(project: URL | Files): string {
  if (project instanceof URL) return fileURLToPath(project);
  const folder = new Folder(project);
  folders.push(folder);
  return folder.path;
}

/** A project's server, which starts when it is first asked for. */
export function serverOf(project: URL | Files): Promise<LaunchedEmulator> {
  const server =
    servers.get(project) ?? startEmulator({ project: pathOf(project) });
  servers.set(project, server);
  return server;
}

export async function stopServers(): Promise<void> {
  const started = await Promise.allSettled(servers.values());
  servers.clear();
  for (const server of started)
    if (server.status === "fulfilled") await server.value.stop();
  for (const folder of folders.splice(0)) folder.remove();
}
