import { expect, test } from "vitest";
import { initials } from "./wording";

test.each([
  ["Ananya Rao", "AR"],
  ["owner@example.com", "OW"],
  ["asha.rao@example.com", "AR"],
  ["Gill & Daughters", "GD"],
  ["🏠 Om D'Souza", "OD"],
  ["मीरा कुलकर्णी", "मीकु"],
  ["", ""],
])("the initials of %j are %j", (name, letters) => {
  expect(initials(name)).toBe(letters);
});
