import { expect, test } from "vitest";
import { settle } from "./settle";

const dues = ["Jan", "Feb", "Mar"].map((month) => ({ month, amount: 100.1 }));

test.each([
  [[], [100.1, 100.1, 100.1], []],
  [
    [40, 60.1],
    [0, 100.1, 100.1],
    [["Jan"], ["Jan"]],
  ],
  [[150], [0, 50.2, 100.1], [["Jan", "Feb"]]],
  [
    [300.3, 50],
    [0, 0, 0],
    [["Jan", "Feb", "Mar"], []],
  ],
])("payments of %j leave %j", (amounts, outstanding, covered) => {
  const result = settle(
    dues,
    amounts.map((amount) => ({ amount })),
  );
  expect(result.dues.map((due) => due.outstanding)).toEqual(outstanding);
  expect(
    result.payments.map(({ covers }) => covers.map((due) => due.month)),
  ).toEqual(covered);
});
