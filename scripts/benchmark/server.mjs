// Starting, calling and weighing a server on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

// Each server and each folder cleans up when the benchmark exits.
process.setMaxListeners(0);

/**
 * @typedef {object} Call
 * @property {string} path
 * @property {string} [method]
 * @property {Record<string, string>} [headers]
 * @property {string | Buffer} [body]
 */

/**
 * A folder with these files, which goes when the benchmark ends.
 * @param {Record<string, string>} files
 * @returns {string}
 */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "emulator-benchmark-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** @returns {Promise<number>} */
export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const address = listener.address();
  await once(listener.close(), "close");
  return typeof address === "object" && address ? address.port : 0;
}

/**
 * A call that sends JSON.
 * @param {string} path
 * @param {Record<string, string>} headers
 * @param {unknown} value
 * @returns {Call}
 */
export function post(path, headers, value) {
  const json = { ...headers, "Content-Type": "application/json" };
  return { path, method: "POST", headers: json, body: JSON.stringify(value) };
}

/**
 * The milliseconds that the living threads of a process have run for. It needs Linux.
 * @param {number} pid
 * @returns {number}
 */
export function processorTime(pid) {
  const threads = `/proc/${pid}/task`;
  const nanoseconds = readdirSync(threads).map((thread) =>
    parseInt(readFileSync(join(threads, thread, "schedstat"), "utf8")),
  );
  return nanoseconds.reduce((a, b) => a + b) / 1e6;
}

/** A program that listens on a port. */
export class Server {
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;

  /**
   * @param {number} port
   * @param {[program: string, ...args: string[]]} command
   * @param {string} cwd
   */
  constructor(port, command, cwd) {
    this.port = port;
    this.command = command;
    this.cwd = cwd;
    process.on("exit", () => this.#child?.kill("SIGKILL"));
  }

  /**
   * Starts it, and waits until `first` succeeds.
   * @param {Call} first
   * @returns {Promise<void>}
   */
  async start(first) {
    const [program, ...args] = this.command;
    const child = spawn(program, args, { cwd: this.cwd, stdio: "ignore" });
    this.#child = child;
    const deadline = Date.now() + 60_000;
    for (;;) {
      try {
        return void (await this.send(first));
      } catch (error) {
        if (child.exitCode !== null || Date.now() > deadline) throw error;
        await delay(1);
      }
    }
  }

  /** @returns {number | undefined} */
  get pid() {
    return this.#child?.pid;
  }

  /** @returns {Promise<void>} */
  async stop() {
    if (this.#child?.kill()) await once(this.#child, "exit");
  }

  /**
   * Gives the answer's text, and fails unless its status is 2xx.
   * @param {Call} call
   * @returns {Promise<string>}
   */
  send({ path, method, headers, body }) {
    const options = {
      host: "127.0.0.1",
      port: this.port,
      path,
      method,
      headers,
    };
    return new Promise((done, fail) => {
      const sent = request(options, (answer) => {
        let text = "";
        answer.setEncoding("utf8").on("data", (chunk) => (text += chunk));
        answer.on("end", () => {
          if ((answer.statusCode ?? 500) < 300) done(text);
          else fail(new Error(`${path}: ${answer.statusCode} ${text}`));
        });
      });
      sent.on("error", fail).end(body);
    });
  }

  /**
   * Its resident memory, in MB.
   * @returns {number}
   */
  memory() {
    const args = ["-o", "rss=", "-p", String(this.#child?.pid)];
    const kibibytes = Number(execFileSync("ps", args, { encoding: "utf8" }));
    return (kibibytes * 1024) / 1e6;
  }
}
