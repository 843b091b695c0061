import type { RealtimeChannel, SupabaseClient } from "@supabase/supabase-js";
import { expect } from "vitest";
import { generations, inEachGeneration, testOn } from "../harness/index.js";
import { join, listen, member, project, received } from "./listeners.js";

const base = testOn(project);

const say = (channel: RealtimeChannel, text: string, timeout?: number) =>
  channel.send(
    { type: "broadcast", event: "say", payload: { text } },
    { timeout },
  );

function present(client: SupabaseClient, key: string, config = {}) {
  return join(
    client
      .channel("room", { config: { presence: { key }, ...config } })
      .on("presence", { event: "sync" }, () => {}),
  );
}

inEachGeneration(base, (test) => {
  test("a broadcast reaches the others, and its sender only if asked", async ({
    sandbox,
  }) => {
    const plain = await listen(sandbox.anon(), "room", {
      broadcast: { ack: true },
    });
    const echoing = await listen(sandbox.anon(), "room", {
      broadcast: { self: true },
    });
    expect(await say(plain.channel, "first")).toBe("ok");
    await say(echoing.channel, "second");
    expect(await received(echoing.messages, 2)).toMatchObject([
      { event: "say", payload: { text: "first" } },
      { payload: { text: "second" } },
    ]);
    expect(await received(plain.messages, 1)).toMatchObject([
      { payload: { text: "second" } },
    ]);
  });

  test("a channel that has not joined sends over HTTP", async ({ sandbox }) => {
    const { messages } = await listen(sandbox.anon(), "room");
    expect(await say(sandbox.anon().channel("room"), "posted")).toBe("ok");
    expect(await received(messages, 1)).toMatchObject([
      { payload: { text: "posted" } },
    ]);
  });

  test("presence shows who joins, changes and leaves", async ({ sandbox }) => {
    const client = sandbox.anon();
    const asha = await present(client, "asha");
    expect(await asha.track({ page: 1 })).toBe("ok");
    const ravi = await present(sandbox.anon(), "ravi");
    await expect
      .poll(() => ravi.presenceState())
      .toMatchObject({ asha: [{ page: 1 }] });
    await asha.track({ page: 2 });
    await expect
      .poll(() => ravi.presenceState())
      .toMatchObject({ asha: [{ page: 2 }] });
    await client.removeChannel(asha);
    await expect.poll(() => ravi.presenceState()).toEqual({});
  });

  test("a private channel follows the policies on realtime.messages", async ({
    sandbox,
  }) => {
    const config = { private: true, broadcast: { ack: true } };
    const speaker = await listen(
      await member(sandbox, "room", true),
      "room",
      config,
    );
    const reader = await listen(
      await member(sandbox, "room", false),
      "room",
      config,
    );
    const outside = await listen(sandbox.anon(), "room");
    await expect(
      listen(await member(sandbox, "elsewhere", true), "room", config),
    ).rejects.toThrow(
      "Unauthorized: You do not have permissions to read from this Channel topic: room",
    );

    expect(await say(reader.channel, "refused", 200)).toBe("timed out");
    expect(await reader.channel.track({})).not.toBe("ok");
    expect(await speaker.channel.track({})).toBe("ok");
    expect(await say(speaker.channel, "allowed")).toBe("ok");
    await sandbox.sql(
      `select realtime.send('{"text": "private"}', 'say', 'room'), realtime.send('{"text": "public"}', 'say', 'room', false)`,
    );

    expect(await received(reader.messages, 2)).toMatchObject([
      { payload: { text: "allowed" } },
      { payload: { text: "private", id: expect.any(String) } },
    ]);
    expect(await received(speaker.messages, 1)).toMatchObject([
      { payload: { text: "private" } },
    ]);
    expect(await received(outside.messages, 1)).toMatchObject([
      { payload: { text: "public" } },
    ]);
  });

  test("a join can be made to time out or mismatch", async ({ sandbox }) => {
    const channel = () =>
      sandbox
        .anon()
        .channel("room")
        .on(
          "postgres_changes",
          { event: "*", schema: "public", table: "lists" },
          () => {},
        );
    await sandbox.fault({ path: "/realtime/v1", join: "mismatch", times: 1 });
    await expect(join(channel())).rejects.toThrow(
      "mismatch between server and client bindings",
    );
    await sandbox.fault({ path: "/realtime/v1", join: "timeout", times: 1 });
    await expect(join(channel(), 200)).rejects.toThrow("TIMED_OUT");
  });

  test("a dropped socket is an error to the client, which then comes back", async ({
    sandbox,
  }) => {
    const statuses: string[] = [];
    sandbox
      .anon({ realtime: { reconnectAfterMs: () => 10 } })
      .channel("room")
      .subscribe((status) => statuses.push(status));
    await received(statuses, 1);
    await sandbox.disconnectRealtime();
    expect(await received(statuses, 3)).toEqual([
      "SUBSCRIBED",
      "CHANNEL_ERROR",
      "SUBSCRIBED",
    ]);
  });
});

base(
  "the two generations hear each other, and raw bytes reach the newer",
  async ({ sandbox }) => {
    const open = (index: number) => {
      sandbox.clientFactory = generations[index]!.createClient;
      return listen(sandbox.anon(), "room");
    };
    const [newer, alsoNewer, older] = [
      await open(0),
      await open(0),
      await open(1),
    ];
    await newer.channel.send({
      type: "broadcast",
      event: "raw",
      payload: new Uint8Array([0, 255]).buffer,
    });
    await say(newer.channel, "é😀");
    expect(await received(older.messages, 1)).toMatchObject([
      { event: "say", payload: { text: "é😀" } },
    ]);
    await say(older.channel, "back");
    expect(await received(newer.messages, 1)).toMatchObject([
      { payload: { text: "back" } },
    ]);
    expect(
      new Uint8Array(
        (await received(alsoNewer.messages, 1))[0]?.payload as ArrayBuffer,
      ),
    ).toEqual(new Uint8Array([0, 255]));
  },
);

base(
  "httpSend to a private channel needs the INSERT policy",
  async ({ sandbox }) => {
    const config = { private: true };
    const reader = await listen(
      await member(sandbox, "room", false),
      "room",
      config,
    );
    await expect(
      reader.channel.httpSend("say", { text: "refused" }),
    ).rejects.toThrow("Unauthorized");
    await (
      await member(sandbox, "room", true)
    )
      .channel("room", { config })
      .httpSend("say", { text: "allowed" });
    expect(await received(reader.messages, 1)).toMatchObject([
      { payload: { text: "allowed" } },
    ]);
  },
);

base(
  "a trigger broadcasts its row, and a later join can replay it",
  async ({ sandbox }) => {
    const live = await listen(await member(sandbox, "lists", false), "lists", {
      private: true,
    });
    await sandbox.sql("insert into lists values (1, 'a')");
    const sent = {
      event: "INSERT",
      payload: {
        table: "lists",
        record: { id: 1, title: "a" },
        old_record: null,
      },
    };
    expect(await received(live.messages, 1)).toMatchObject([sent]);
    const late = await listen(await member(sandbox, "lists", false), "lists", {
      private: true,
      broadcast: { replay: { since: 0 } },
    });
    expect(await received(late.messages, 1)).toMatchObject([
      { ...sent, meta: { replayed: true } },
    ]);
  },
);

base(
  "a sixth presence call in 30 seconds closes the channel",
  async ({ sandbox }) => {
    const channel = await present(sandbox.anon(), "asha");
    for (let page = 0; page < 5; page++)
      expect(await channel.track({ page })).toBe("ok");
    void channel.track({ page: 5 });
    await expect.poll(() => channel.state).toBe("closed");
  },
);
