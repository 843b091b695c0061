// Forms that repeat their operand double in size with each level of nesting.
import { expect } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({ "config.toml": "" });

test.for(["between 0 and 2", "between symmetric 0 and 2", "in (1, 2)"])(
  "%s, nested 40 deep, is answered or refused",
  async (form, { sandbox }) => {
    const nested = (depth: number) =>
      sandbox.sql(
        `select ${"((".repeat(depth)}1${`)::int ${form})`.repeat(depth)} as is`,
      );
    expect(await nested(40).catch((error) => error.code)).toBeOneOf([
      [{ is: true }],
      "54001",
    ]);
    expect(await nested(5)).toEqual([{ is: true }]);
  },
);
