// What some tests need of the system. Where it is missing, they are skipped.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Folder } from "./folder.js";

export const isWindows = process.platform === "win32";

/** `/proc` and util-linux, with which a test watches a process or limits it. */
export const hasLinuxTools = process.platform === "linux";

/** On Windows, Node can only kill a process. It cannot ask one to stop. */
export const hasSignals = !isWindows;

/** Windows makes symbolic links only for an administrator, or in developer mode. */
export const hasLinks = !isWindows || linksWork();

function linksWork(): boolean {
  const folder = new Folder({ file: "" });
  try {
    symlinkSync("file", join(folder.path, "link"));
    return existsSync(join(folder.path, "link"));
  } catch {
    return false;
  } finally {
    folder.remove();
  }
}
