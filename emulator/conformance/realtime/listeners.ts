// Ways to listen, through supabase-js and on a bare socket.
import { once } from "node:events";
import type {
  RealtimeChannel,
  RealtimePostgresChangesFilter,
  RealtimePostgresChangesPayload,
  SupabaseClient,
} from "@supabase/supabase-js";
import type { Sandbox } from "supabase-emulator";
import { expect, onTestFinished } from "vitest";
import WebSocket from "ws";

export const project = new URL("./project", import.meta.url);

export type Row = Record<string, unknown>;

/** Resolves on SUBSCRIBED, and rejects on an error or a time-out. */
export function join(
  channel: RealtimeChannel,
  timeout?: number,
): Promise<RealtimeChannel> {
  return new Promise((resolve, reject) => {
    channel.subscribe((status, error) => {
      if (status === "SUBSCRIBED") resolve(channel);
      else if (status !== "CLOSED") reject(error ?? new Error(status));
    }, timeout);
  });
}

/** Waits until a list has this many items, and gives it. */
export async function received<T>(items: T[], count: number): Promise<T[]> {
  await expect.poll(() => items.length).toBeGreaterThanOrEqual(count);
  return items;
}

export async function watch(
  client: SupabaseClient,
  binding: Partial<RealtimePostgresChangesFilter<"*">> | Row,
) {
  const changes: RealtimePostgresChangesPayload<Row>[] = [];
  const system: Row[] = [];
  const channel = client
    .channel(`changes-${client.getChannels().length}`)
    .on(
      "postgres_changes",
      { event: "*", schema: "public", ...binding },
      (change) => changes.push(change),
    )
    .on("system", {}, (message) => system.push(message));
  return { changes, system, channel: await join(channel) };
}

export async function listen(
  client: SupabaseClient,
  room: string,
  config: Row = {},
) {
  const messages: Row[] = [];
  const channel = client
    .channel(room, { config })
    .on("broadcast", { event: "*" }, (message) => messages.push(message));
  return { messages, channel: await join(channel) };
}

export async function member(
  sandbox: Sandbox,
  room: string,
  maySend: boolean,
): Promise<SupabaseClient> {
  const user = await sandbox.createUser();
  await sandbox.sql("insert into members values ($1, $2, $3)", [
    user.id,
    room,
    maySend,
  ]);
  return sandbox.as(user);
}

export function socketUrl(sandbox: Sandbox, key = sandbox.anonKey): string {
  return `${sandbox.apiUrl.replace("http", "ws")}/realtime/v1/websocket?vsn=2.0.0&apikey=${key}`;
}

export type Frame = [
  joinRef: string | null,
  ref: string | null,
  topic: string,
  event: string,
  payload: Row,
];

/** A bare socket that has joined `realtime:room`. */
export async function bareChannel(
  sandbox: Sandbox,
  payload: Row = {},
): Promise<WebSocket> {
  const socket = new WebSocket(socketUrl(sandbox));
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify(["1", "1", "realtime:room", "phx_join", payload]));
  const [reply] = await once(socket, "message");
  expect((JSON.parse(String(reply)) as Frame)[4].status).toBe("ok");
  return socket;
}
