/** One correction on top of another leaves the right figures. Today is 20 March 2030. */
import { expect, refusal, rows, test } from "./fixtures";

async function outstanding(books, lease) {
  const dues = await books.call("tenancy_dues", { tenancy: lease.tenancy_id });
  return dues.map(({ due_on, outstanding }) => `${due_on} ${outstanding}`);
}

test("after the start is moved earlier, a rent from that day covers the whole term", async ({
  books,
}) => {
  const lease = await books.lease({ starts_on: "2030-01-10" });
  await rows(
    books.api
      .from("leases")
      .update({ starts_on: "2030-01-01" })
      .eq("id", lease.id),
  );
  await books.call("change_rent", {
    tenancy: lease.tenancy_id,
    from_date: "2030-01-01",
    new_rent: 50000,
  });
  expect(await books.tenancy(lease)).toMatchObject({
    monthly_rent: 50000,
    arrears: 150000,
  });
});

test("rent that was paid twice and paid back is due in full the next month", async ({
  books,
}) => {
  const lease = await books.lease({ starts_on: "2030-03-01" });
  const payments = [
    await books.pay(lease, 48000),
    await books.pay(lease, 48000),
  ];
  await books.add("tenancy_charges", {
    tenancy_id: lease.tenancy_id,
    kind: "refund",
    entered_on: "2030-03-20",
    amount: 48000,
    note: "Paid twice",
  });
  await books.goTo("2030-04-01");
  expect(await outstanding(books, lease)).toEqual([
    "2030-03-01 0",
    "2030-04-01 48000",
  ]);
  payments.push(await books.pay(lease, 48000, "2030-04-01"));
  expect(await books.receipt(payments[2])).toMatchObject({
    covers_from: "2030-04-01",
    covers_to: "2030-04-30",
    covers_other: null,
  });

  // Only when the money never came is the refund itself owed.
  for (const { id } of payments)
    await books.call("cancel_payment", { payment: id, reason: "Bounced" });
  expect(await outstanding(books, lease)).toEqual([
    "2030-03-01 48000",
    "2030-03-20 48000",
    "2030-04-01 48000",
  ]);
});

test("a receipt for two months does not claim the paid month between them", async ({
  books,
}) => {
  const lease = await books.lease();
  const january = await books.pay(lease, 48000);
  await books.pay(lease, 48000);
  await books.call("cancel_payment", {
    payment: january.id,
    reason: "Bounced",
  });
  expect(await books.receipt(await books.pay(lease, 144000))).toMatchObject({
    covers_from: "2030-01-01",
    covers_to: "2030-01-31",
    covers_other: "the rent for 1 Mar 2030 – 30 Apr 2030",
  });
});

test("a closed year keeps its opening balance, though the year before it was never closed", async ({
  books,
}) => {
  const lease = await books.lease();
  const payment = await books.pay(lease, 48000);
  await books.goTo("2031-04-10");
  await books.call("close_year", { financial_year: 2030 });
  const before = await books.statement(lease);

  await books.call("cancel_payment", { payment: payment.id, reason: "Twice" });
  expect(await books.statement(lease)).toEqual([
    ...before,
    "2031-04-10 cancellation 48000",
  ]);
  await expect(books.pay(lease, 1, "2030-03-20")).rejects.toThrow(
    "FY 2030-31 is closed, and with it the years before.",
  );
});

test("a ledger entry and its reversal cancel out, even once the year is reopened", async ({
  books,
}) => {
  const values = {
    property_id: books.propertyId,
    entered_on: "2030-03-01",
    category: "insurance",
    amount: 900,
  };
  const { id } = await books.add("ledger_entries", values);
  const entries = () => books.api.from("ledger_entries");
  expect(
    await refusal(entries().insert({ ...values, amount: 901, reverses: id })),
  ).toBe("A reversal must match the entry that it reverses.");

  await books.add("ledger_entries", { ...values, reverses: id });
  for (const write of [entries().update({ amount: 90 }), entries().delete()])
    expect(await refusal(write.eq("id", id))).toBe(
      "This entry has been reversed. Delete the reversal first.",
    );
  await rows(books.api.from("properties").delete().eq("id", books.propertyId));
});

test("not even the service role can make a payment differ from its receipt", async ({
  books,
  sandbox,
}) => {
  const { id } = await books.pay(await books.lease(), 48000);
  expect(
    await refusal(
      sandbox.admin().from("rent_payments").update({ amount: 1 }).eq("id", id),
    ),
  ).toContain("correct_payment");
});
