import type { RaceStep } from "../types.js";

/** An order of statements that breaks a race's check. */
export class RaceError extends Error {
  override name = "RaceError";

  constructor(
    /** The statements, in the order in which they ran. */
    readonly steps: RaceStep[],
    /** What each call gave, or threw. */
    readonly results: unknown[],
    cause: unknown,
  ) {
    const why = cause instanceof Error ? cause.message : String(cause);
    super(
      `This order of statements breaks the check:\n\n${table(steps, results.length)}\n\n${why}`,
      { cause },
    );
  }
}

/** A row for each step, and a column for each call. */
function table(steps: RaceStep[], count: number): string {
  const calls = Array.from({ length: count }, (_, call) => call);
  const rows = [
    ["", ...calls.map((call) => `Call ${call + 1}`), ""],
    ...steps.map((step, at) => [
      String(at + 1),
      ...calls.map((call) => (call === step.call ? step.statement : "")),
      step.place ?? "",
    ]),
  ];
  const width = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const line = (row: string[]): string =>
    row.map((cell, column) => cell.padEnd(width(column))).join("  ");
  return rows.map((row) => `  ${line(row)}`.trimEnd()).join("\n");
}
