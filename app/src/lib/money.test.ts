import { expect, test } from "vitest";
import {
  parseRupees,
  percentOf,
  percent,
  rupees,
  shortRupees,
  sumOf,
} from "./money";

test.each([
  [0, "₹0"],
  [-0, "₹0"],
  [999, "₹999"],
  [100000, "₹1,00,000"],
  [12345678, "₹1,23,45,678"],
  [1234.5, "₹1,234.50"],
  [-250000, "-₹2,50,000"],
])("%d is written %s", (amount, text) => {
  expect(rupees(amount)).toBe(text);
});

test.each([
  [99999, "₹99,999"],
  [100000, "₹1 L"],
  [8550000, "₹85.5 L"],
  [9999999, "₹1 Cr"],
  [12345678, "₹1.23 Cr"],
  [-450000, "-₹4.5 L"],
  [25e9, "₹2,500 Cr"],
])("%d is shortened to %s", (amount, text) => {
  expect(shortRupees(amount)).toBe(text);
});

test.each([
  ["₹12,34,567", 1234567],
  ["1,234,567.50", 1234567.5],
  ["Rs. 500/-", 500],
  ["INR 75 000", 75000],
  ["?45,000", 45000],
  ["45 lakh", 4500000],
  ["1.15 Cr", 11500000],
  ["1.125cr", 11250000],
  ["0", 0],
])("%s is read as %d", (text, amount) => {
  expect(parseRupees(text)).toBe(amount);
});

test.each([
  "",
  "abc",
  "-500",
  "12,50",
  "1.234",
  "1.234,50",
  "1e5",
  "1.2E+07",
  "$500",
  "5 million",
])("%j is refused", (text) => {
  expect(parseRupees(text)).toBeNull();
});

test("whatever is written is read back", () => {
  let seed = 7;
  for (let round = 0; round < 2000; round++) {
    seed = (seed * 48271) % 2147483647;
    const amount = Math.floor(seed / 10 ** (round % 8)) / 100;
    expect(parseRupees(rupees(amount))).toBe(amount);
  }
});

test("sums are exact to the paisa", () => {
  expect(sumOf(Array(5000).fill(0.1), (amount) => amount)).toBe(500);
});

test("a missing ratio is a dash, not NaN", () => {
  expect([percent(0.0814), percent(null)]).toEqual(["8.14%", "–"]);
});

test.each([
  [6400000, 1.125, 72000],
  [12345, 1.5, 185.18],
  [100.5, 1, 1.01],
  [858000, 8.3333, 71499.71],
])("a commission on %d at %d percent is %d", (value, rate, commission) => {
  expect(percentOf(value, rate)).toBe(commission);
});
