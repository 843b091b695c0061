// How long one client waits: for a sign-in, an upload, and a change to reach a subscriber.
import { randomBytes } from "node:crypto";
import { on, once } from "node:events";
import WebSocket from "ws";
import { median, printTable, show, time } from "./figures.mjs";
import { post } from "./server.mjs";
import { ANON, LOGIN, SCHEMA, signUp, startEmulator } from "./supabase.mjs";

const SERVICES = `
  alter publication supabase_realtime add table notes;
  insert into storage.buckets (id, name) values ('files', 'files');
  create policy own_files on storage.objects to authenticated
    using (owner = auth.uid()) with check (owner = auth.uid());`;

/**
 * Subscribes to new notes. `next` waits for the next frame of an event.
 * @param {number} port
 * @param {string} token
 * @returns {Promise<{next: (event: string) => Promise<void>, close: () => void}>}
 */
async function subscribe(port, token) {
  const query = `apikey=${ANON.apikey}&vsn=1.0.0`;
  const socket = new WebSocket(
    `ws://127.0.0.1:${port}/realtime/v1/websocket?${query}`,
  );
  const frames = on(socket, "message", { signal: AbortSignal.timeout(60_000) });
  /** @type {(event: string) => Promise<void>} */
  const next = async (event) => {
    while (JSON.parse((await frames.next()).value[0]).event !== event);
  };
  await once(socket, "open");
  const changes = [{ event: "INSERT", schema: "public", table: "notes" }];
  const payload = {
    config: { postgres_changes: changes },
    access_token: token,
  };
  socket.send(
    JSON.stringify({
      topic: "realtime:notes",
      event: "phx_join",
      ref: "1",
      payload,
    }),
  );
  await next("system");
  return { next, close: () => socket.terminate() };
}

/**
 * @param {string} binary
 * @returns {Promise<void>}
 */
export async function measureLatency(binary) {
  const server = await startEmulator(binary, SCHEMA + SERVICES);
  const { id: owner, token, headers } = await signUp(server);

  const password = post("/auth/v1/token?grant_type=password", ANON, LOGIN);
  const signIn = await median(21, () => time(() => server.send(password)));

  const upload = await median(101, (round) => {
    const path = `/storage/v1/object/files/${round}.bin`;
    const sent = { ...headers, "Content-Type": "application/octet-stream" };
    const body = randomBytes(100_000);
    return time(() =>
      server.send({ path, method: "POST", headers: sent, body }),
    );
  });

  const subscriber = await subscribe(server.port, token);
  const insert = post("/rest/v1/notes", headers, {
    owner,
    title: "heard",
    amount: 1,
  });
  const change = await median(201, () =>
    time(() =>
      Promise.all([server.send(insert), subscriber.next("postgres_changes")]),
    ),
  );
  subscriber.close();
  await server.stop();

  printTable(
    ["One client", "Median"],
    [
      ["Sign in with a password", show(signIn, " ms")],
      ["Upload 100 kB", show(upload, " ms")],
      ["Insert until a subscriber hears it", show(change, " ms")],
    ],
  );
}
