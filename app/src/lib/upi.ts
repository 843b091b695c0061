import type { Tenancy } from "@/api/tenancies";

/** Goes in a payment's note, from where the bank copies it to the landlord's statement. */
export function paymentCode({ id }: Pick<Tenancy, "id">): string {
  return `AG${id.slice(0, 8).toUpperCase()}`;
}

/** A link that opens a UPI app with the payment filled in. */
export function upiLink(payment: {
  to: string;
  name: string;
  amount: number;
  note: string;
}): string {
  // Not URLSearchParams, which writes a space as "+" and the ID's "@" as "%40".
  const text = encodeURIComponent;
  return `upi://pay?pa=${payment.to}&pn=${text(payment.name)}&am=${payment.amount.toFixed(2)}&cu=INR&tn=${text(payment.note)}`;
}
