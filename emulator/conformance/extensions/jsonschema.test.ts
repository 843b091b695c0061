import { expect } from "vitest";
import { testOn } from "../harness/index.js";

const order = {
  type: "object",
  required: ["lines"],
  additionalProperties: false,
  properties: {
    due: { type: ["string", "null"], format: "date" },
    state: { enum: ["open", "paid"] },
    lines: {
      type: "array",
      minItems: 1,
      uniqueItems: true,
      items: { $ref: "#/definitions/line" },
    },
  },
  definitions: {
    line: {
      oneOf: [
        { type: "integer", minimum: 1 },
        { type: "string", pattern: "^[A-Z]{2}\\d+$" },
      ],
    },
  },
};

const test = testOn({
  "migrations/1_orders.sql": `
    create extension pg_jsonschema with schema extensions;
    create table orders (body jsonb check (jsonb_matches_schema('${JSON.stringify(order)}', body)));`,
});

test.for([
  [{ lines: [1, "AB12"], due: "2026-02-28", state: "paid" }, undefined],
  [{ lines: [2], due: null }, undefined],
  [{}, "23514"],
  [{ lines: [] }, "23514"],
  [{ lines: [1, 1] }, "23514"],
  [{ lines: [1.5] }, "23514"],
  [{ lines: ["ab12"] }, "23514"],
  [{ lines: [1], due: "2026-02-30" }, "23514"],
  [{ lines: [1], state: "lost" }, "23514"],
  [{ lines: [1], note: "" }, "23514"],
])("a check takes or refuses %j", async ([body, code], { sandbox }) => {
  const { error } = await sandbox.anon().from("orders").insert({ body });
  expect(error?.code).toBe(code);
});

test("a rule that cannot be applied is an error", async ({ sandbox }) => {
  for (const schema of [
    { $ref: "https://example.com/order" },
    { format: "hostname" },
  ]) {
    await expect(
      sandbox.sql(`select json_matches_schema($1, '"text"')`, [
        JSON.stringify(schema),
      ]),
    ).rejects.toThrow("not supported");
  }
});
