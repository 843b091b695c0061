// Timing things, and printing the figures as Markdown.

/**
 * The milliseconds that `work` takes.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<number>}
 */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The median of `count` measurements, taken one after another.
 * @param {number} count
 * @param {(round: number) => Promise<number>} measure
 * @returns {Promise<number>}
 */
export async function median(count, measure) {
  const figures = [];
  for (let round = 0; round < count; round++)
    figures.push(await measure(round));
  return middle(figures);
}

/**
 * The median of figures that are already taken.
 * @param {number[]} figures
 * @returns {number}
 */
export function middle(figures) {
  return figures.sort((a, b) => a - b)[Math.floor(figures.length / 2)] ?? NaN;
}

/**
 * A figure to three significant digits.
 * @param {number} figure
 * @param {string} [unit]
 * @returns {string}
 */
export function show(figure, unit = "") {
  return figure.toLocaleString("en-US", { maximumSignificantDigits: 3 }) + unit;
}

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 * @returns {void}
 */
export function printTable(headings, rows) {
  const lines = [headings, headings.map(() => "---"), ...rows];
  console.log(
    `\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`,
  );
}
