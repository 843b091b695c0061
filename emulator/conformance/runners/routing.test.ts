import { createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { within } from "../../testing/src/routing/current.js";
import { routeOutgoing } from "../../testing/src/routing/index.js";
import { keyNextCache } from "../../testing/src/routing/next.js";

routeOutgoing();

/** The port of a server that answers with the User-Agent. */
async function echo(): Promise<number> {
  const server = createServer(({ headers }, response) =>
    response.end(headers["user-agent"]),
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
    expect(await ask("localhost")).toBe("App EmulatorSandbox/abc");
    expect(await ask("localhost.example")).toBe("App");
  });
});

test("the keys of Next.js's cache differ for each sandbox", () => {
  keyNextCache();
  const cache = { fetchCacheKeyPrefix: "app" };
  Object.assign(globalThis, { __incrementalCache: cache });
  const prefix = () => cache.fetchCacheKeyPrefix;
  expect([within("one", prefix), prefix()]).toEqual(["appone", "app"]);
});

test("so do those of a second cache, which Next.js 14 puts in no global", () => {
  keyNextCache();
  function Cache(this: object, fetchCacheKeyPrefix: string) {
    Object.assign(this, { fetchCacheKeyPrefix });
  }
  const make = (prefix: string) => Reflect.construct(Cache, [prefix]);
  Object.assign(globalThis, { __incrementalCache: make("first") });
  const second = make("app");
  const prefix = () => second.fetchCacheKeyPrefix;
  expect([within("one", prefix), prefix()]).toEqual(["appone", "app"]);
});
