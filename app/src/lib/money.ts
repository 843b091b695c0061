/** Rupees as they are written in India: grouped in lakh and crore. */

const LAKH = 100_000;
const CRORE = 10_000_000;

const whole = new Intl.NumberFormat("en-IN", {
  style: "currency",
  currency: "INR",
  maximumFractionDigits: 0,
});
const withPaise = new Intl.NumberFormat("en-IN", {
  style: "currency",
  currency: "INR",
});
const short = new Intl.NumberFormat("en-IN", { maximumFractionDigits: 2 });

export function toPaise(amount: number): number {
  // Adding zero turns -0 into 0.
  return Math.round(amount * 100) + 0;
}

/** Adds in whole paise, so that no binary fraction builds up. */
export function sumOf<Item>(
  items: readonly Item[],
  amount: (item: Item) => number | null,
): number {
  return (
    items.reduce((total, item) => total + toPaise(amount(item) ?? 0), 0) / 100
  );
}

/** A percentage with up to four decimals, to the nearest paisa. In integers, so that a half always rounds up. */
export function percentOf(amount: number, rate: number): number {
  const millionths =
    BigInt(toPaise(amount)) * BigInt(Math.round(rate * 10_000));
  return Number((millionths + 500_000n) / 1_000_000n) / 100;
}

/** `₹1,23,45,678`, with paise only when there are some. */
export function rupees(amount: number): string {
  const paise = toPaise(amount);
  return (paise % 100 === 0 ? whole : withPaise).format(paise / 100);
}

/** `₹1.23 Cr`, `₹4.5 L`, or the full figure below a lakh. */
export function shortRupees(amount: number): string {
  const size = Math.abs(amount);
  if (size < LAKH) return rupees(Math.round(amount));
  // From 99.995 lakh the figure would round to "100 L".
  const [unit, name] = size >= CRORE - 500 ? [CRORE, "Cr"] : [LAKH, "L"];
  return `${amount < 0 ? "-" : ""}₹${short.format(size / unit)} ${name}`;
}

/** A ratio as a percentage, or a dash where there is none. */
export function percent(ratio: number | null, digits = 2): string {
  return ratio === null ? "–" : `${(ratio * 100).toFixed(digits)}%`;
}

export function ratio(part: number, total: number): number | null {
  return total > 0 ? part / total : null;
}

/** Reads `1234.5`, `12,34,567`, `1,234,567` or `1 234 567`. A decimal comma is refused. */
export function parseNumber(text: string): number | null {
  const trimmed = text.trim();
  const valid = /^(\d+|\d{1,3}([,\s]\d{2,3})*[,\s]\d{3})(\.\d+)?$/.test(
    trimmed,
  );
  return valid ? Number(trimmed.replace(/[,\s]/g, "")) : null;
}

/** Reads `₹12,34,567`, `Rs. 500/-`, `45 lakh` or `1.2 Cr`. Null for anything else. */
export function parseRupees(text: string): number | null {
  // Excel writes "?" for ₹ when it saves in a Windows code page.
  const match =
    /^(?:₹|\?|rs\.?|inr)?\s*([\d,.\s]+?)\s*(l|lacs?|lakhs?|cr|crores?)?\.?\s*(?:\/-|₹|inr)?$/i.exec(
      text.trim(),
    );
  const [, digits = "", unit] = match ?? [];
  const value = parseNumber(digits);
  if (value === null) return null;
  if (unit) return toPaise(value * (/^l/i.test(unit) ? LAKH : CRORE)) / 100;
  // "1.234" is not an amount of rupees; it may be a thousand written the European way.
  return /\.\d{3}$/.test(digits) ? null : toPaise(value) / 100;
}
