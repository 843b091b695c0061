import { once } from "node:events";
import { expect } from "vitest";
import WebSocket from "ws";
import { testOn } from "../harness/index.js";
import {
  bareChannel,
  listen,
  project,
  received,
  socketUrl,
  type Frame,
} from "./listeners.js";

const test = testOn(project);

test.for(["", "nonsense"])(
  "the key %j is refused at the upgrade",
  async (key, { sandbox }) => {
    const [error] = await once(new WebSocket(socketUrl(sandbox, key)), "error");
    expect(String(error)).toContain("401");
  },
);

test.for([
  ["text that is not JSON", "{"],
  ["JSON that is not a message", "[1]"],
  ["a binary frame that ends early", Buffer.from([3, 9, 9, 9, 9, 9, 1])],
  [
    "a broadcast of broken JSON",
    Buffer.from("\x03\x01\x01\x0d\x01\x00\x0111realtime:roome{"),
  ],
] as const)("%s closes only its own socket", async ([, frame], { sandbox }) => {
  const { messages, channel } = await listen(sandbox.anon(), "room", {
    broadcast: { self: true },
  });
  const socket = await bareChannel(sandbox);
  socket.send(frame);
  expect((await once(socket, "close"))[0]).toBe(1007);
  await channel.send({ type: "broadcast", event: "still", payload: {} });
  expect(await received(messages, 1)).toMatchObject([{ event: "still" }]);
});

test("heartbeats are answered, and a topic that was not joined is refused", async ({
  sandbox,
}) => {
  const socket = await bareChannel(sandbox, {
    config: { presence: { enabled: false } },
  });
  const frames: Frame[] = [];
  socket.on("message", (frame) => frames.push(JSON.parse(String(frame))));
  socket.send('[null,"2","phoenix","heartbeat",{}]');
  socket.send('["3","4","realtime:other","broadcast",{}]');
  expect(await received(frames, 2)).toEqual([
    [null, "2", "phoenix", "phx_reply", { status: "ok", response: {} }],
    [
      "3",
      "4",
      "realtime:other",
      "phx_reply",
      { status: "error", response: { reason: "unmatched topic" } },
    ],
  ]);
});

test("a client that stops reading is dropped, and holds nobody up", async ({
  sandbox,
}) => {
  const stalled = await bareChannel(sandbox);
  stalled.pause();
  const { messages } = await listen(sandbox.anon(), "room");
  const [count, body] = [300, Buffer.alloc(200_000)];
  const headers = {
    apikey: sandbox.anonKey,
    "content-type": "application/octet-stream",
  };
  for (let sent = 1; sent <= count; sent++) {
    const response = await fetch(
      `${sandbox.apiUrl}/realtime/v1/api/broadcast/room/events/big`,
      { method: "POST", headers, body },
    );
    expect(response.status).toBe(202);
    if (sent % 50 === 0) await received(messages, sent);
  }
  let late = 0;
  stalled.on("message", () => late++).resume();
  await once(stalled, "close");
  expect(late).toBeLessThan(count);
});

test(
  "1,000 changes reach each of 200 subscribers in order, and nobody else's do",
  { timeout: 180_000 },
  async ({ sandbox }) => {
    const [subscribers, shared, perCommit] = [200, 1000, 10];
    await sandbox.sql(
      "create policy shared on notes for select to authenticated using (owner is null)",
    );
    const heard = new Map<string, string[]>();
    while (heard.size < subscribers) {
      const { data } = await sandbox.admin().auth.admin.createUser({
        email: `${heard.size}@example.com`,
        email_confirm: true,
      });
      const id = data.user!.id;
      const { access_token } = await sandbox.session({ id });
      const socket = await bareChannel(sandbox, {
        access_token,
        config: {
          postgres_changes: [
            { event: "INSERT", schema: "public", table: "notes" },
          ],
        },
      });
      const bodies: string[] = [];
      heard.set(id, bodies);
      socket.on("message", (frame) => {
        const [, , , event, { data }] = JSON.parse(String(frame)) as Frame;
        if (event === "postgres_changes")
          bodies.push((data as { record: { body: string } }).record.body);
      });
    }

    // One private row for each user comes first, so that a stray one cannot arrive unseen at the end.
    await sandbox.sql(
      "insert into notes (owner, body) select id, id from auth.users",
    );
    for (let first = 0; first < shared; first += perCommit) {
      await sandbox.sql(
        "insert into notes (body) select generate_series($1::int, $2::int)",
        [first, first + perCommit - 1],
      );
    }

    const numbers = Array.from({ length: shared }, (_, index) => String(index));
    await expect
      .poll(
        () => [...heard.values()].every((bodies) => bodies.length > shared),
        { timeout: 150_000 },
      )
      .toBe(true);
    for (const [id, bodies] of heard) expect(bodies).toEqual([id, ...numbers]);
  },
);
