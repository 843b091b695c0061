import { expect } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({
  "migrations/1_places.sql": `
    create extension postgis with schema extensions;
    create table shops (id int primary key, spot geography(point), pin geometry(point, 4326), outline geometry);`,
});

test("REST gives a geography as hex and a geometry as GeoJSON", async ({
  sandbox,
}) => {
  const shops = () => sandbox.anon().from("shops");
  const point = { type: "Point", coordinates: [1, 2] };
  const hex = "0101000020E6100000000000000000F03F0000000000000040";
  const crs = { type: "name", properties: { name: "EPSG:4326" } };
  const data = [{ spot: hex, pin: { ...point, crs } }];

  const written = shops().insert({ id: 1, spot: "POINT(1 2)", pin: point });
  expect(await written.select("spot, pin")).toMatchObject({ data });
  expect(await shops().select("spot, pin", { count: "exact" })).toMatchObject({
    data,
  });
  expect((await shops().select("pin").csv()).data).toBe(`pin\n${hex}`);
});

test("what is beyond points is refused, and never guessed", async ({
  sandbox,
}) => {
  const arc = "CIRCULARSTRING(0 0,1 1,2 0)";
  expect(
    await sandbox.sql(
      "insert into shops (id, outline) values (1, $1) returning outline",
      [arc],
    ),
  ).toEqual([{ outline: arc }]);
  for (const call of [
    "st_astext(outline) from shops",
    "st_transform(st_point(1, 2, 4326), 3857)",
    "st_distance('LINESTRING(0 0,1 1)'::geography, 'POINT(5 5)')",
    "st_intersects(st_makeenvelope(0, 0, 2, 2), st_makeenvelope(1, 1, 3, 3))",
  ]) {
    await expect(sandbox.sql(`select ${call}`)).rejects.toThrow(
      "not supported",
    );
  }
});
