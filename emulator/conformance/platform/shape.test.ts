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

// Made by commit 43dd742 from reshaped.sql.
test("a project that reshaped Supabase's schemas still opens, and its event triggers stay out of it", async () => {
  const fixture = join(sample, "reshaped.sqlite");
  const server = await new Workspace().serve({ fixture });
  expect(await server.sql("select count(*) from log")).toEqual([{ count: 0 }]);
  expect(await server.sql("table auth.oauth_clients")).toEqual([{ own: 1 }]);
  await server.sql("select archived_at from storage.objects");
  const { storage } = server.admin();
  await storage.createBucket("b");
  expect((await storage.from("b").upload("a.txt", "a")).error).toBeNull();
  expect((await server.createUser()).id).toBeDefined();
});

test("the settings of tokens follow config.toml", async () => {
  const workspace = new Workspace({ "config.toml": "" });
  await (await workspace.serve()).stop();
  workspace.writeProject({ "config.toml": "[auth]\njwt_expiry = 90" });
  expect(
    await (await workspace.serve()).sql("show app.settings.jwt_exp"),
  ).toEqual([{ "app.settings.jwt_exp": "90" }]);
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
