// A server-rendered app that knows nothing of sandboxes. Most clients are made once.
import { get } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { createClient } from "@supabase/supabase-js";
import express from "express";
import pg from "pg";
import postgres from "postgres";
import WebSocket from "ws";

const { API, KEY, DB } = process.env;
const options = { realtime: { transport: WebSocket } };
const supabase = createClient(API, KEY, options);
const pool = new pg.Pool({ connectionString: DB, max: 2 });
pool.on("connect", (client) => client.query("set application_name = app"));
const shared = postgres(DB, { max: 1 });
const NOTE = "select body from notes";
const self = () => `http://localhost:${server.address().port}`;

const ways = {
  client: async () => (await supabase.from("notes").select()).data,
  http: () =>
    new Promise((done) => get(`${API}/rest/v1/notes`, done)).then(json),
  pool: async () => (await pool.query(NOTE)).rows,
  setting: async () => (await pool.query("show application_name")).rows,
  callback: () =>
    new Promise((done) =>
      pool.query("select", () => pool.query(NOTE, (_, { rows }) => done(rows))),
    ),
  async transaction() {
    const client = await pool.connect();
    await client.query("begin; create temp table copy as table notes");
    await client.query("set application_name = undone");
    await setTimeout(1);
    const { rows } = await client.query("table copy");
    await client.query("rollback");
    client.release();
    return rows;
  },
  async ownConnection() {
    const sql = postgres(DB);
    return sql.unsafe(NOTE).finally(() => sql.end());
  },
  itself: async () =>
    (await fetch(`${self()}/client`, { method: "POST" })).json(),
  sharedConnection: () => shared.unsafe(NOTE),
  prepared: async () => (await pool.query({ name: "note", text: NOTE })).rows,
  async mail() {
    await supabase.auth.signInWithOtp({ email: "ann@example.com" });
    const inbox = await fetch(`${process.env.MAILPIT_URL}/api/v1/messages`);
    return (await inbox.json()).total;
  },
  async socket() {
    const channel = createClient(API, KEY, options).channel("room");
    await new Promise((joined) => channel.subscribe(joined));
    await channel.send({ type: "broadcast", event: "hello" });
    return [];
  },
};

const server = express()
  .post("/:way", express.json(), async (request, response) => {
    await setTimeout(request.body?.delay ?? 0);
    const answer = ways[request.params.way]();
    response.json(await answer.catch((error) => error.message));
  })
  .listen(process.env.PORT ?? 0, "127.0.0.1", () => console.log(self()));
