// Measures how much a 500 MB upload and download add to the server's memory.
// Linux only. Usage: node scripts/streaming-memory.mjs [BINARY]
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { debugBinary } from "./workspace.mjs";

const MEGABYTES = 500;
const BLOCK = Buffer.alloc(1_000_000, "0123456789abcdef");
const FORM = [
  '--b\r\ncontent-disposition: form-data; name=""; filename="f"\r\n\r\n',
  "\r\n--b--\r\n",
];

const project = mkdtempSync(join(tmpdir(), "emulator-streaming-"));
writeFileSync(
  join(project, "config.toml"),
  '[storage]\nfile_size_limit = "1GiB"\n[storage.buckets.files]\n',
);
const server = spawn(
  process.argv[2] ?? debugBinary,
  [
    "serve",
    "--project",
    project,
    "--data",
    join(project, "data"),
    "--port",
    "0",
    "--json",
  ],
  { stdio: ["ignore", "pipe", "ignore"] },
);

/** @param {"VmRSS" | "VmHWM"} field The present or the peak resident size. */
function megabytes(field) {
  const status = readFileSync(`/proc/${server.pid}/status`, "utf8");
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) / 1000;
}

/**
 * Sends a request, and gives the MD5 of the answer.
 * @param {string} url
 * @param {import("node:http").RequestOptions} options
 * @param {(string | Buffer)[]} body
 */
async function exchange(url, options, body) {
  const outgoing = request(url, options);
  const [[response]] = await Promise.all([
    once(outgoing, "response"),
    pipeline(body, outgoing),
  ]);
  if (response.statusCode !== 200)
    throw new Error(`${options.method} gave ${response.statusCode}`);
  const hash = createHash("md5");
  for await (const chunk of response) hash.update(chunk);
  return hash.digest("hex");
}

try {
  const [line] = await once(createInterface(server.stdout), "line");
  const { api_url, service_role_key } = JSON.parse(line);
  const authorization = `Bearer ${service_role_key}`;
  const content = Array(MEGABYTES).fill(BLOCK);
  const expected = content
    .reduce((hash, block) => hash.update(block), createHash("md5"))
    .digest("hex");
  const before = megabytes("VmRSS");
  for (const [kind, type, body] of /** @type {const} */ ([
    ["raw", "application/octet-stream", content],
    ["form", "multipart/form-data; boundary=b", [FORM[0], ...content, FORM[1]]],
  ])) {
    const url = `${api_url}/storage/v1/object/files/${kind}`;
    await exchange(
      url,
      { method: "POST", headers: { authorization, "content-type": type } },
      [...body],
    );
    if (
      (await exchange(
        url,
        { method: "GET", headers: { authorization } },
        [],
      )) !== expected
    )
      throw new Error(`The ${kind} upload came back changed.`);
    console.log(
      `${kind}: peak is ${(megabytes("VmHWM") - before).toFixed(1)} MB above the idle ${before.toFixed(1)} MB`,
    );
  }
} finally {
  server.kill();
  await once(server, "exit");
  rmSync(project, { recursive: true });
}
