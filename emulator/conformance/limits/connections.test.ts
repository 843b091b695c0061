// The limits of realtime sockets and of the Postgres port.
import { once } from "node:events";
import { connect as connectSocket } from "node:net";
import pg from "pg";
import { describe, expect, onTestFinished } from "vitest";
import WebSocket from "ws";
import { testOn } from "../harness/index.js";
import { bareChannel, socketUrl, type Frame } from "../realtime/listeners.js";
import { connect, value } from "../wire/client.js";

const test = testOn({ "emulator.toml": "[limits]\nsockets = 2\nchannels = 2" });

/** Sends a message on `realtime:<room>`, and gives the next one's payload. */
async function ask(socket: WebSocket, room: string, event: string, body = {}) {
  socket.send(JSON.stringify(["1", "2", `realtime:${room}`, event, body]));
  const [answer] = await once(socket, "message");
  return (JSON.parse(String(answer)) as Frame)[4];
}

describe("realtime", () => {
  const quiet = { config: { presence: { enabled: false } } };

  test("a socket past the limit is refused until one closes", async ({
    sandbox,
  }) => {
    const [first] = [await bareChannel(sandbox), await bareChannel(sandbox)];
    const [error] = await once(new WebSocket(socketUrl(sandbox)), "error");
    expect(String(error)).toContain("429");
    first.terminate();
    await expect.poll(() => bareChannel(sandbox)).toBeDefined();
  });

  test("a channel past the limit is refused, and its socket lives on", async ({
    sandbox,
  }) => {
    const socket = await bareChannel(sandbox, quiet);
    const join = (room: string) => ask(socket, room, "phx_join", quiet);
    expect(await join("second")).toMatchObject({ status: "ok" });
    expect(await join("third")).toEqual({
      status: "error",
      response: { reason: "ChannelRateLimitReached: Too many channels" },
    });
    expect(await ask(socket, "room", "phx_leave")).toMatchObject({
      status: "ok",
    });
  });

  test("a sixth presence call in 30 seconds closes the channel", async ({
    sandbox,
  }) => {
    const socket = await bareChannel(sandbox, quiet);
    const untrack = () => ask(socket, "room", "presence", { event: "untrack" });
    for (let call = 1; call <= 5; call++)
      expect(await untrack()).toMatchObject({ status: "ok" });
    expect(await untrack()).toMatchObject({
      message: "Client presence rate limit exceeded",
    });
  });

  test("a broadcast over 3 MB is refused", async ({ sandbox }) => {
    const config = { ...quiet.config, broadcast: { ack: true } };
    const socket = await bareChannel(sandbox, { config });
    const send = (size: number) =>
      ask(socket, "room", "broadcast", { payload: "x".repeat(size) });
    expect(await send(3_000_001)).toMatchObject({
      response: { error: "payload_size_exceeded" },
    });
    expect(await send(2_900_000)).toMatchObject({ status: "ok" });
  });

  test.for([
    ["over 5 MB", `"${"x".repeat(5_000_000)}"`, 1009],
    [
      "nested too deep",
      `[${"[".repeat(200)}${"]".repeat(200)},1,"t","e"]`,
      1007,
    ],
    ["whose fault takes long to say", `"${"é".repeat(200)}"`, 1007],
  ] as const)(
    "a frame %s closes its socket",
    async ([, frame, code], { sandbox }) => {
      const socket = await bareChannel(sandbox);
      socket.send(frame);
      expect((await once(socket, "close"))[0]).toBe(code);
      await bareChannel(sandbox);
    },
  );
});

describe("the Postgres port", () => {
  const openSocket = async (dbUrl: string) => {
    const socket = connectSocket(Number(new URL(dbUrl).port), "127.0.0.1");
    onTestFinished(() => void socket.destroy());
    await once(socket, "connect");
    return socket;
  };

  test("a message over 256 MB ends only its connection", async ({
    sandbox,
  }) => {
    const { connection } = await connect(sandbox.dbUrl);
    const header = Buffer.from("Q....");
    header.writeInt32BE(300 << 20, 1);
    connection.stream.write(header);
    const [error] = await once(connection, "errorMessage");
    expect(error).toMatchObject({ code: "08P01" });
    expect(await value(await connect(sandbox.dbUrl), "select 1")).toBe(1);
  });

  test("a COPY over 256 MB is refused, and its connection lives on", async ({
    sandbox,
  }) => {
    await sandbox.sql("create table lines (line text)");
    const megabyte = Buffer.from(`${"x".repeat((1 << 20) - 1)}\n`);
    const client = await connect(sandbox.dbUrl);
    const refused = new Promise((tell) => {
      const copy = new pg.Query("copy lines from stdin", [], tell);
      copy.handleCopyInResponse = (connection) => {
        for (let sent = 0; sent <= 256; sent++)
          connection.sendCopyFromChunk(megabyte);
        connection.endCopyFrom();
      };
      client.query(copy);
    });
    expect(await refused).toMatchObject({ code: "54000" });
    expect(await value(client, "select count(*) from lines")).toBe("0");
  });

  test("connection 1,001 is refused until one closes", async ({ emulator }) => {
    const sockets = [];
    while (sockets.length < 1000)
      sockets.push(await openSocket(emulator.dbUrl));
    await expect(connect(emulator.dbUrl)).rejects.toMatchObject({
      code: "53300",
    });
    sockets.forEach((socket) => socket.destroy());
    await expect
      .poll(async () => value(await connect(emulator.dbUrl), "select 1"))
      .toBe(1);
  });
});
