// A small S3 client, which can also sign what no SDK would send.
import { createHash, createHmac } from "node:crypto";
import type { Backend } from "supabase-emulator";

export interface Keys {
  id: string;
  secret: string;
  region: string;
  token?: string;
}

export const CLI_KEYS: Keys = {
  id: "625729a08b95bf1b7ff351a663f3a23c",
  secret: "850181e4652dd023b7a98c58ae0d2d34bd487ee0cc3254aed6eda37307425907",
  region: "local",
};

export interface Sent {
  headers?: Record<string, string>;
  /** A function is given the request's signature, and a signer of chunks. */
  body?: string | ((seed: string, sign: ChunkSigner) => string);
}

type ChunkSigner = (previous: string, chunk: string) => string;

const ALGORITHM = "AWS4-HMAC-SHA256";
const sha256 = (text: string) =>
  createHash("sha256").update(text).digest("hex");
const escape = (text: string) =>
  encodeURIComponent(text).replace(
    /[!'()*]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** An answer, read whole. `all` gives the texts of the elements of a name. */
export async function read(response: Response) {
  const text = await response.text();
  const all = (name: string) =>
    [...text.matchAll(new RegExp(`<${name}>([^<]*)</`, "g"))].map(
      (match) => match[1]!,
    );
  const { status, headers } = response;
  return { status, headers, text, all, code: all("Code")[0] };
}

export class S3 {
  readonly #time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  readonly #scope: string[];

  constructor(
    readonly backend: Backend,
    readonly keys: Keys = CLI_KEYS,
  ) {
    this.#scope = [this.#time.slice(0, 8), keys.region, "s3", "aws4_request"];
  }

  /** A client that acts with a user's token. */
  static async as(backend: Backend, email: string): Promise<S3> {
    const token = (await backend.session(email)).access_token;
    const keys = { id: "stub", secret: backend.anonKey, region: "local" };
    return new S3(backend, { ...keys, token });
  }

  /** Sends a line such as `PUT /bucket/key?uploads`. */
  async send(line: string, { headers = {}, body }: Sent = {}) {
    const [method, url] = this.#parse(line);
    const signed: Record<string, string> = {
      "x-amz-content-sha256": sha256(typeof body === "string" ? body : ""),
      "x-amz-date": this.#time,
      ...(this.keys.token && { "x-amz-security-token": this.keys.token }),
      ...headers,
    };
    const names = [...Object.keys(signed), "host"].sort().join(";");
    const signature = this.#signRequest(method, url, signed);
    const authorization = `${ALGORITHM} Credential=${this.#credential}, SignedHeaders=${names}, Signature=${signature}`;
    const signChunk: ChunkSigner = (previous, chunk) =>
      this.#signLines("-PAYLOAD", previous, sha256(""), sha256(chunk));
    const text = typeof body === "function" ? body(signature, signChunk) : body;
    return read(
      await fetch(url, {
        method,
        headers: { ...signed, authorization },
        body: text === undefined ? undefined : Buffer.from(text),
      }),
    );
  }

  presign(line: string, seconds = 60): string {
    const [method, url] = this.#parse(line);
    for (const [name, value] of Object.entries({
      ...this.#fields,
      "X-Amz-Expires": `${seconds}`,
      "X-Amz-SignedHeaders": "host",
    }))
      url.searchParams.set(name, value);
    return `${url}&X-Amz-Signature=${this.#signRequest(method, url, {})}`;
  }

  /** Posts a form whose policy lasts a minute. */
  async post(
    bucket: string,
    conditions: unknown[],
    fields: Record<string, string>,
    content: string,
  ) {
    const expiration = new Date(Date.now() + 60_000);
    const policy = btoa(JSON.stringify({ expiration, conditions }));
    const form = new FormData();
    for (const [name, value] of Object.entries({
      ...this.#fields,
      policy,
      "x-amz-signature": this.#sign(policy),
      ...fields,
    }))
      form.set(name, value);
    form.set("file", new Blob([content]), "deed.txt");
    const [method, url] = this.#parse(`POST /${bucket}`);
    return read(await fetch(url, { method, body: form }));
  }

  get #credential(): string {
    return [this.keys.id, ...this.#scope].join("/");
  }

  get #fields(): Record<string, string> {
    return {
      "X-Amz-Algorithm": ALGORITHM,
      "X-Amz-Credential": this.#credential,
      "X-Amz-Date": this.#time,
      ...(this.keys.token && { "X-Amz-Security-Token": this.keys.token }),
    };
  }

  #parse(line: string): [string, URL] {
    const [method, path] = line.split(/ (.*)/);
    return [method!, new URL(`${this.backend.apiUrl}/storage/v1/s3${path}`)];
  }

  #signRequest(method: string, url: URL, given: Record<string, string>) {
    const headers: Record<string, string> = { ...given, host: url.host };
    const names = Object.keys(headers).sort();
    const query = new URLSearchParams(url.search);
    query.sort();
    const canonical = [
      method,
      url.pathname,
      [...query].map((pair) => pair.map(escape).join("=")).join("&"),
      ...names.map((name) => `${name}:${headers[name]}`),
      "",
      names.join(";"),
      headers["x-amz-content-sha256"] ?? "UNSIGNED-PAYLOAD",
    ];
    return this.#signLines("", sha256(canonical.join("\n")));
  }

  #signLines(kind: string, ...lines: string[]): string {
    const start = [ALGORITHM + kind, this.#time, this.#scope.join("/")];
    return this.#sign([...start, ...lines].join("\n"));
  }

  #sign(text: string): string {
    let key: Buffer = Buffer.from(`AWS4${this.keys.secret}`);
    for (const part of [...this.#scope, text])
      key = createHmac("sha256", key).update(part).digest();
    return key.toString("hex");
  }
}
