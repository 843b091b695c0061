/** Guesses whose rent each credit is. The owner confirms every guess. */
import type { Receipt } from "@/api/receipts";
import type { Tenancy } from "@/api/tenancies";
import type { Enums } from "@/lib/database.types";
import { daysBetween } from "@/lib/dates";
import { tdsOn } from "@/lib/letting-rules";
import { toPaise } from "@/lib/money";
import { paymentCode } from "@/lib/upi";
import type { Credit } from "./read-statement";

/** A tenancy with the rate at which its tenant deducts tax. */
export type Payer = Tenancy & { tdsPercent: number };

export type Match = {
  credit: Credit;
  /** The receipt that this very line was imported as. */
  imported?: Receipt;
  payer?: Payer;
  /** Whether the evidence is strong enough to tick the line. */
  sure: boolean;
  reason: string;
};

/** A cheque, or a payment typed in from memory, may be dated this far from the bank's day. */
const NEARBY_DAYS = 5;

/** The rent that a credit settles: with the tax added back, if it is just what a due comes to after tax. */
export function grossOf(
  amount: number,
  payer: Payer,
): { amount: number; tax_deducted: number } {
  const dues = [payer.monthly_rent, payer.arrears];
  const gross = dues.includes(amount)
    ? amount
    : (dues.find(
        (due) => Math.abs(due - tdsOn(due, payer.tdsPercent) - amount) < 1,
      ) ?? amount);
  return {
    amount: gross,
    tax_deducted: (toPaise(gross) - toPaise(amount)) / 100,
  };
}

export function methodOf({ narration }: Credit): Enums<"payment_method"> {
  if (/\bupi\b/i.test(narration)) return "upi";
  if (/\b(neft|imps|rtgs)/i.test(narration)) return "bank_transfer";
  if (/\b(chq|cheque|clg|clearing)\b/i.test(narration)) return "cheque";
  return /\bcash\b/i.test(narration) ? "cash" : "bank_transfer";
}

function wordsOf(text: string): string[] {
  return text.toUpperCase().match(/[\p{L}\p{M}]+|\d+/gu) ?? [];
}

/** How strongly a line points at a payer. From 4 up it names them. */
function evidence(
  { narration, reference, amount }: Credit,
  payer: Payer,
): { score: number; reason: string } {
  const text = `${narration} ${reference}`.toUpperCase();
  const words = wordsOf(text);
  const name = wordsOf(payer.tenant_name).filter((word) => word.length > 2);
  const phone = payer.tenant_phone?.replace(/\D/g, "").slice(-10) ?? "";
  const fits = [payer.monthly_rent, payer.arrears].includes(
    grossOf(amount, payer).amount,
  );
  const clues: [found: boolean, score: number, reason: string][] = [
    [text.includes(paymentCode(payer)), 8, "UPI note"],
    [
      phone.length === 10 && words.some((word) => word.endsWith(phone)),
      6,
      "Phone number",
    ],
    [
      name.length > 0 &&
        (name.every((word) => words.includes(word)) ||
          words.includes(name.join(""))),
      4,
      "Name",
    ],
    [fits && name.some((word) => words.includes(word)), 2, "Part of the name"],
  ];
  const [, score = 0, reason] = clues.find(([found]) => found) ?? [];
  if (!reason)
    return { score: fits && payer.arrears > 0 ? 1 : 0, reason: "Amount alone" };
  return {
    score: score + Number(fits),
    reason: fits ? `${reason} and amount` : `${reason}, but not the amount due`,
  };
}

/** A payment already in the books that may be this credit, as when it was typed in by hand. */
export function lookalikeOf(
  { day, amount }: Credit,
  payer: Payer,
  receipts: Receipt[],
): Receipt | undefined {
  return receipts.find(
    (receipt) =>
      receipt.tenancy_id === payer.id &&
      [receipt.amount, receipt.amount - receipt.tax_deducted].some(
        (paid) => Math.abs(paid - amount) < 1,
      ) &&
      Math.abs(daysBetween(receipt.paid_on, day)) <= NEARBY_DAYS,
  );
}

/** The standing receipts that no line of this statement accounts for. */
export function unexplained(credits: Credit[], receipts: Receipt[]): Receipt[] {
  const keys = new Set(credits.map(({ key }) => key));
  return receipts.filter(
    ({ cancelled_on, bank_line }) =>
      !cancelled_on && !keys.has(bank_line ?? ""),
  );
}

export function matchCredits(
  credits: Credit[],
  payers: Payer[],
  receipts: Receipt[],
): Match[] {
  const others = unexplained(credits, receipts);
  /** In paise, what each payer's ticked lines have settled so far. */
  const settled = new Map<string, number>();
  return credits.map((credit) => {
    const earlier = receipts.filter(
      ({ bank_line }) => bank_line === credit.key,
    );
    const imported = earlier.find(({ cancelled_on }) => !cancelled_on);
    if (imported) return { credit, imported, sure: false, reason: "" };

    const [best, next] = payers
      .map((payer) => ({ payer, ...evidence(credit, payer) }))
      .sort((a, b) => b.score - a.score);
    if (!best?.score) return { credit, sure: false, reason: "No match" };
    if (best.score === next?.score)
      return { credit, sure: false, reason: "Several tenants fit" };

    const { payer, score, reason } = best;
    if (earlier.length > 0)
      return {
        credit,
        payer,
        sure: false,
        reason: "Imported before, and reversed",
      };
    const total =
      (settled.get(payer.id) ?? 0) +
      toPaise(grossOf(credit.amount, payer).amount);
    // A name with some other amount may be a deposit or a loan. So may money
    // beyond the dues, or it is in the books under another date.
    const sure =
      score >= 5 &&
      total <= toPaise(payer.arrears) &&
      !lookalikeOf(credit, payer, others);
    if (sure) settled.set(payer.id, total);
    return { credit, payer, reason, sure };
  });
}
