import { createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { within } from "../../testing/src/routing/current.js";
import { routeOutgoing } from "../../testing/src/routing/index.js";

routeOutgoing();

/** The port of a server that answers with the headers that could name a sandbox. */
async function echo(): Promise<number> {
  const server = createServer(({ headers }, response) =>
    response.end(`${headers["user-agent"]} ${headers["x-emulator-sandbox"]}`),
  );
  await new Promise<void>((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

test("a tag goes to this machine, and to no other host", async () => {
  const port = await echo();
  const ask = (host: string) =>
    new Promise<IncomingMessage>((done) =>
      get(
        {
          host,
          port,
          headers: { "user-agent": "App" },
          lookup: (_name, _options, found) =>
            found(null, [{ address: "127.0.0.1", family: 4 }]),
        },
        done,
      ),
    ).then(text);
  await within("abc", async () => {
    expect(await ask("localhost")).toBe("App EmulatorSandbox/abc undefined");
    expect(await ask("localhost.example")).toBe("App undefined");
  });
});

test("a cache that Next.js puts around fetch is keyed by the sandbox", async () => {
  const url = `http://127.0.0.1:${await echo()}`;
  const plain = fetch;
  onTestFinished(() => {
    vi.unstubAllEnvs();
    globalThis.fetch = plain;
  });
  const cache = new Map<string, Promise<Response>>();
  vi.stubEnv("NEXT_RUNTIME", "nodejs");
  globalThis.fetch = async (input, init) => {
    const key = JSON.stringify([input, [...new Headers(init?.headers)]]);
    if (!cache.has(key)) cache.set(key, plain(input, init));
    return (await cache.get(key)!).clone();
  };
  for (const id of ["one", "two", "one"])
    expect(await (await within(id, () => fetch(url))).text()).toBe(
      `node EmulatorSandbox/${id} undefined`,
    );
  expect(cache.size).toBe(2);
});
