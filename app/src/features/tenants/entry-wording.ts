import type { TenancyEntry } from "@/api/tenancies";
import { depositKinds } from "@/config/labels";
import type { Tables } from "@/lib/database.types";
import { formatPeriod } from "@/lib/dates";
import { joinParts } from "@/lib/wording";

/** A line of the statement in words. */
export function describeEntry(entry: TenancyEntry): string {
  const period = formatPeriod(entry.due_on ?? "", entry.period_ends_on ?? "");
  const receipt = `Receipt ${String(entry.receipt_number)}`;
  const name = {
    rent: `Rent for ${period}`,
    correction: `Rent for ${period} corrected`,
    fee: "Charge",
    waiver: "Waived",
    refund: "Credit paid back",
    deposit: "Paid from the deposit",
    payment: receipt,
    cancellation: `${receipt} cancelled`,
  }[entry.kind];
  const undoes = entry.reverses !== null && entry.kind !== "cancellation";
  return joinParts([undoes ? `${name}, reversed` : name, entry.note], ": ");
}

export function describeDeposit({
  kind,
  amount,
  note,
}: Tables<"deposit_entries">): string {
  return joinParts(
    [depositKinds[kind] + (amount < 0 ? ", reversed" : ""), note],
    ": ",
  );
}
