import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Contents by relative path, such as `{ "migrations/1_notes.sql": "..." }`. */
export type Files = Record<string, string | Uint8Array>;

/** A temporary folder. */
export class Folder {
  readonly path = mkdtempSync(join(tmpdir(), "emulator-test-"));

  constructor(files: Files = {}) {
    this.write(files);
  }

  write(files: Files): void {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), contents);
    }
  }

  remove(): void {
    // Windows keeps a program's file until a moment after it has ended.
    rmSync(this.path, { recursive: true, force: true, maxRetries: 10 });
  }
}
