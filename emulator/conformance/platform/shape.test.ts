import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { recordedShape, shapeOf } from "./shape.mjs";

const durability = fileURLToPath(new URL("../durability/", import.meta.url));
const project = join(durability, "project");
const sample = join(durability, "samples", "format-1");

test("a new database has Supabase's columns, owners and grants", async () => {
  const server = await new Workspace({ "config.toml": "" }).serve();
  expect(await shapeOf(server.dbUrl)).toEqual(recordedShape());
});

test("stored data gains them", async () => {
  const workspace = new Workspace();
  cpSync(join(sample, "data"), join(workspace.path, "data"), {
    recursive: true,
  });
  const server = await workspace.serve({ project });
  expect(await shapeOf(server.dbUrl)).toEqual(recordedShape());
  expect(
    await server.sql(
      `select name, is_versioned, current_setting('app.settings.jwt_exp') as expiry,
         to_regnamespace('net') is not null as keeps_pg_net
       from storage.objects`,
    ),
  ).toEqual([
    {
      name: "deed.txt",
      is_versioned: false,
      expiry: "3600",
      keeps_pg_net: true,
    },
  ]);
});

test("a saved state gains them", async () => {
  const fixture = join(sample, "state.sqlite");
  const server = await new Workspace().serve({ project, fixture });
  expect(await shapeOf(server.dbUrl)).toEqual(recordedShape());
});

test("SQL can read the secret that signs tokens", async () => {
  const secret = "a secret of 'some' length, and more";
  const server = await new Workspace({
    "config.toml": `[auth]\njwt_secret = "${secret}"\njwt_expiry = 90`,
    "migrations/1_settings.sql": `create function settings() returns text[] language sql
      return array[current_setting('app.settings.jwt_secret'), current_setting('app.settings.jwt_exp')]`,
  }).serve();
  expect((await server.anon().rpc("settings")).data).toEqual([secret, "90"]);
});
