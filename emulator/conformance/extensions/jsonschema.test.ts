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

const DRAFT_4 = "http://json-schema.org/draft-04/schema#";

test("the draft, formats and objects in any order count", async ({
  sandbox,
}) => {
  for (const [schema, instance, valid] of [
    [{ $schema: DRAFT_4, minimum: 1, exclusiveMinimum: true }, 1, false],
    [{ format: "hostname" }, "a_b", false],
    [{ pattern: "^(?=.*[0-9])" }, "a1", true],
    [{ const: { a: 1, b: 2 } }, { b: 2, a: 1 }, true],
    [{ prefixItems: [false] }, [1], true],
    [{ items: { $ref: "#" }, type: "array" }, [[[]], [1]], false],
  ])
    expect(
      await sandbox.sql(
        "select json_matches_schema($1::text::json, $2::text::json) as valid",
        [schema, instance].map((it) => JSON.stringify(it)),
      ),
    ).toEqual([{ valid }]);
});

test("a schema and a value can be asked what is wrong", async ({ sandbox }) => {
  expect(
    await sandbox.sql(`select
      jsonschema_is_valid('{"type": "object"}') as sound,
      jsonschema_is_valid('{"type": "obj"}') as unsound,
      jsonschema_validation_errors('{"maxLength": 4}', '"abc"') as none,
      jsonschema_validation_errors('{"maxLength": 4}', '"abcde"') as one`),
  ).toEqual([
    {
      sound: true,
      unsound: false,
      none: [],
      one: ['"abcde" is longer than 4 characters'],
    },
  ]);
});

test("a rule that cannot be applied is an error", async ({ sandbox }) => {
  for (const [schema, message] of [
    [{ type: "obj" }, "Invalid schema"],
    [{ $ref: "https://example.com/order" }, "not supported"],
    [{ items: { $id: "item", $ref: "#" } }, "not supported"],
    [{ $ref: "#" }, "stack depth"],
    [{ anyOf: [{ not: { $ref: "#/anyOf/0" } }] }, "stack depth"],
  ] as const)
    await expect(
      sandbox.sql(`select json_matches_schema($1, '"text"')`, [
        JSON.stringify(schema),
      ]),
    ).rejects.toThrow(message);
});
