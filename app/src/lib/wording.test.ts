import { expect, test } from "vitest";
import { initials, matches } from "./wording";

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

test.each([
  ["bangalore", "Bengaluru", true],
  ["GURUGRAM", "Gurgaon", true],
  ["gurga", "Gurgaon", true],
  ["Mangalore", "Bengaluru", false],
])("a search for %s in %s is %s", (search, city, found) => {
  expect(matches(search, ["Rose Villa", city])).toBe(found);
});
