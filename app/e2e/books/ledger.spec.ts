/** A tenancy's books survive ordinary events. Today is 20 March 2030. */
import { expect, refusal, rows, test } from "./fixtures";

const threeMonths = [
  "2030-01-01 rent 48000",
  "2030-02-01 rent 48000",
  "2030-03-01 rent 48000",
];

test("a new rent applies from its date, and earlier dues stand", async ({
  books,
}) => {
  const lease = await books.lease();
  await books.call("change_rent", {
    tenancy: lease.tenancy_id,
    from_date: "2030-04-16",
    new_rent: 60000,
  });
  expect(await books.tenancy(lease)).toMatchObject({
    monthly_rent: 48000,
    arrears: 144000,
  });
  await books.goTo("2030-05-01");
  expect(await books.statement(lease)).toEqual([
    ...threeMonths,
    "2030-04-01 rent 54000",
    "2030-05-01 rent 60000",
  ]);
  expect(
    await rows(books.api.from("property_overview").select("monthly_rent")),
  ).toEqual([{ monthly_rent: 60000 }]);
});

test("a backdated rent is a visible correction, and an overwritten one starts at the next due", async ({
  books,
}) => {
  const lease = await books.lease();
  await books.call("change_rent", {
    tenancy: lease.tenancy_id,
    from_date: "2030-03-01",
    new_rent: 50000,
  });
  await rows(
    books.api.from("leases").update({ monthly_rent: 60000 }).eq("id", lease.id),
  );
  await books.goTo("2030-04-01");
  expect(await books.statement(lease)).toEqual([
    ...threeMonths,
    "2030-03-20 correction 2000",
    "2030-04-01 rent 60000",
  ]);
  expect(
    (await rows(books.api.from("rent_dues").select().order("due_on"))).map(
      ({ amount }) => amount,
    ),
  ).toEqual([48000, 48000, 50000, 60000]);
});

for (const [paid, arrears, credit] of [
  [100000, 94000, 0],
  [200000, 0, 6000],
]) {
  test(`a renewal after paying ${paid} carries over arrears of ${arrears} and credit of ${credit}`, async ({
    books,
  }) => {
    const lease = await books.lease({ ends_on: "2030-03-31" });
    await books.pay(lease, paid);
    const renewal = {
      lease: lease.id,
      new_ends_on: "2031-02-28",
      new_rent: 50000,
    };
    const id = await books.call("renew_lease", renewal);
    expect(await books.call("renew_lease", renewal)).toBe(id);
    await books.goTo("2030-04-01");
    expect(await books.tenancy(lease)).toMatchObject({
      lease_id: id,
      arrears,
      credit,
      deposit_held: 96000,
    });
    expect(
      await rows(
        books.api
          .from("lease_overview")
          .select("arrears, credit")
          .order("starts_on"),
      ),
    ).toEqual([
      { arrears: 0, credit: 0 },
      { arrears, credit },
    ]);
  });
}

for (const way of ["end_tenancy", "an edit"]) {
  test(`ending early by ${way} stops the renewal's billing and keeps the deposit`, async ({
    books,
  }) => {
    const lease = await books.lease({
      ends_on: "2030-03-31",
      monthly_rent: 31000,
    });
    await books.call("renew_lease", {
      lease: lease.id,
      new_ends_on: "2031-02-28",
      new_rent: 50000,
    });
    await (way === "an edit"
      ? rows(
          books.api
            .from("leases")
            .update({ ends_on: "2030-03-10" })
            .eq("id", lease.id),
        )
      : books.call("end_tenancy", {
          tenancy: lease.tenancy_id,
          last_day: "2030-03-10",
        }));
    await books.goTo("2030-07-01");
    expect(await books.tenancy(lease)).toMatchObject({
      status: "ended",
      ends_on: "2030-03-10",
      arrears: 72000,
      deposit_held: 96000,
    });
    expect((await books.statement(lease)).slice(2)).toEqual([
      "2030-03-01 rent 31000",
      "2030-03-20 correction -21000",
    ]);
  });
}

test("deleting a renewal keeps the deposit, and the payments made under it", async ({
  books,
}) => {
  const lease = await books.lease({ ends_on: "2030-02-28" });
  const id = await books.call("renew_lease", {
    lease: lease.id,
    new_ends_on: "2031-01-31",
    new_rent: 50000,
  });
  const payment = await books.pay({ id }, 100000);
  await rows(books.api.from("leases").delete().eq("id", id));
  expect(await books.tenancy(lease)).toMatchObject({
    deposit_held: 96000,
    credit: 4000,
  });
  expect(await books.receipt(payment)).toMatchObject({ cancelled_on: null });
});

test("part of a deposit is kept with a reason, part pays rent, and no more than it holds goes out", async ({
  books,
}) => {
  const lease = await books.lease();
  const entry = (kind, amount, note?) => ({
    tenancy_id: lease.tenancy_id,
    entered_on: "2030-03-20",
    kind,
    amount,
    note,
  });
  expect(
    await refusal(
      books.api.from("deposit_entries").insert(entry("kept", 6000)),
    ),
  ).toContain("kept_has_reason");
  const kept = await books.add(
    "deposit_entries",
    entry("kept", 6000, "Broken window"),
  );
  await books.add("deposit_entries", entry("applied", 48000));
  expect(
    await refusal(
      books.api.from("deposit_entries").insert(entry("refunded", 42001)),
    ),
  ).toBe("That is more than the deposit held.");
  await books.add("deposit_entries", entry("refunded", 42000));
  expect(await books.tenancy(lease)).toMatchObject({
    deposit_held: 0,
    arrears: 96000,
  });
  expect(await books.totals("2030-03-01", "2030-03-31")).toMatchObject([
    { income: 54000, rent: 48000 },
  ]);

  for (let times = 0; times < 2; times++)
    await books.call("reverse_entry", {
      entry: kept.id,
      reason: "It was broken before",
    });
  expect(await books.tenancy(lease)).toMatchObject({ deposit_held: 6000 });
});

test("a receipt stays as issued, in its owner's series, whatever happens to earlier payments", async ({
  books,
}) => {
  const lease = await books.lease();
  const [january, february] = [
    await books.pay(lease, 48000, "2030-01-02"),
    await books.pay(lease, 48000, "2030-02-02"),
  ];
  const issued = await books.receipt(february);
  expect(issued).toMatchObject({
    number: 2,
    covers_from: "2030-02-01",
    covers_to: "2030-02-28",
  });

  await books.call("cancel_payment", {
    payment: january.id,
    reason: "The cheque bounced",
  });
  await rows(
    books.api
      .from("leases")
      .update({ tenant_name: "Asha Iyer" })
      .eq("id", lease.id),
  );
  await rows(
    books.api
      .from("profiles")
      .update({ pan: "ABCDE1234F" })
      .eq("id", books.user.id),
  );
  expect(await books.receipt(february)).toEqual(issued);
  expect(
    (await books.call("tenancy_dues", { tenancy: lease.tenancy_id })).map(
      ({ outstanding }) => outstanding,
    ),
  ).toEqual([48000, 0, 48000]);
  expect(await books.receipt(await books.pay(lease, 48000))).toMatchObject({
    number: 3,
    covers_from: "2030-01-01",
    covers_to: "2030-01-31",
  });
  expect(await books.receipt(await books.pay(lease, 96000))).toMatchObject({
    number: 4,
    covers_from: "2030-03-01",
    covers_to: "2030-04-30",
  });

  for (const table of ["receipts", "tenancy_charges", "deposit_entries"])
    expect(
      (await books.api.from(table).delete().eq("tenancy_id", lease.tenancy_id))
        .error?.code,
      table,
    ).toBe("42501");

  await rows(books.api.from("leases").delete().eq("id", lease.id));
  expect(
    await books.receipt(await books.pay(await books.lease(), 1)),
  ).toMatchObject({ number: 5 });
});

test("a payment cannot be dated in the future", async ({ books }) => {
  const lease = await books.lease();
  await expect(books.pay(lease, 1, "2030-03-21")).rejects.toThrow(
    "A payment cannot be dated in the future.",
  );
});

test("a year's yield counts the properties held by then, and a closed year takes no change", async ({
  books,
  sandbox,
}) => {
  const lease = await books.lease();
  const payment = await books.pay(lease, 48000);
  const entry = await books.add("ledger_entries", {
    property_id: books.propertyId,
    entered_on: "2030-03-01",
    category: "insurance",
    amount: 900,
  });
  expect(
    await refusal(books.api.rpc("close_year", { financial_year: 2029 })),
  ).toContain("only after it has ended");
  await books.goTo("2030-05-10");
  await books.addProperty({
    name: "Later",
    purchased_on: "2030-05-01",
    purchase_price: 9000000,
  });
  const year = async () => [
    await books.call("year_costs", { financial_year: 2029 }),
    await books.totals("2029-04-01", "2030-03-31"),
  ];
  const before = await year();
  expect(before).toMatchObject([
    [{ cost: 5000000 }],
    [{ rent: 48000, expenses: 900 }],
  ]);

  await books.call("close_year", { financial_year: 2029 });
  await books.addProperty({
    name: "Forgotten",
    purchased_on: "2020-01-01",
    purchase_price: 1,
  });
  await rows(
    books.api
      .from("properties")
      .update({ purchase_price: 1 })
      .eq("id", books.propertyId),
  );
  await books.call("cancel_payment", {
    payment: payment.id,
    reason: "Bounced",
  });
  const { api } = books;
  for (const write of [
    api.from("rent_payments").insert({
      lease_id: lease.id,
      paid_on: "2030-03-31",
      amount: 1,
      method: "upi",
    }),
    api
      .from("ledger_entries")
      .update({ entered_on: "2030-05-01" })
      .eq("id", entry.id),
    api.from("ledger_entries").delete().eq("id", entry.id),
    api.from("letting_rules").insert({
      key: "income_tax_percent",
      value: 1,
      effective_from: "2020-01-01",
    }),
    api.from("leases").delete().eq("id", lease.id),
    api.from("properties").delete().eq("id", books.propertyId),
  ])
    expect(await refusal(write)).toContain("FY 2029-30 is closed");
  expect(await year()).toEqual(before);
  expect(await books.totals("2030-04-01", "2031-03-31")).toMatchObject([
    { rent: -48000 },
  ]);

  // Closed years do not hold an account back from being deleted.
  expect(
    (await sandbox.admin().auth.admin.deleteUser(books.user.id)).error,
  ).toBeNull();
});

test("a reopened repair's cost keeps its date", async ({ books }) => {
  const { id } = await books.add("maintenance_requests", {
    property_id: books.propertyId,
    title: "Tap",
  });
  const update = (changes) =>
    rows(books.api.from("maintenance_requests").update(changes).eq("id", id));
  await update({ status: "resolved", cost: 700 });
  await books.goTo("2030-04-10");
  for (const status of ["open", "resolved"]) {
    await update({ status });
    expect(
      await rows(books.api.from("ledger").select("entered_on, amount")),
    ).toEqual([{ entered_on: "2030-03-20", amount: 700 }]);
  }
});

test("duties follow a lease's edits, and a renewal does not verify the tenant again", async ({
  books,
}) => {
  const lease = await books.lease();
  const duties = async () =>
    (await rows(books.api.from("duties").select().order("due_on"))).map(
      ({ title, due_on }) => `${title} ${due_on}`,
    );
  const edit = (changes) =>
    rows(books.api.from("leases").update(changes).eq("id", lease.id));
  await edit({
    tenant_name: "Asha Iyer",
    starts_on: "2030-02-01",
    ends_on: "2031-06-30",
  });
  expect(await duties()).toEqual([
    "Police verification of Asha Iyer 2030-02-15",
    "Register the lease with Asha Iyer 2030-03-03",
  ]);
  await edit({ ends_on: "2030-12-31" });
  await books.call("renew_lease", {
    lease: lease.id,
    new_ends_on: "2031-11-30",
    new_rent: 1,
  });
  expect(await duties()).toEqual([
    "Police verification of Asha Iyer 2030-02-15",
  ]);
});

test("the cron job reminds before, on and after the due date, once each, until it is paid", async ({
  books,
}) => {
  const lease = await books.lease({ starts_on: "2030-04-01" });
  for (const day of [
    "2030-03-28",
    "2030-03-29",
    "2030-03-30",
    "2030-04-01",
    "2030-04-08",
  ])
    await books.goTo(day);
  await books.pay(lease, 96000, "2030-04-08");
  await books.goTo("2030-05-01");
  expect(
    (await rows(books.api.from("reminders").select().order("sent_on"))).map(
      ({ sent_on, stage, amount }) => `${sent_on} ${stage} ${amount}`,
    ),
  ).toEqual([
    "2030-03-29 coming 48000",
    "2030-04-01 due 48000",
    "2030-04-08 overdue 48000",
  ]);
});

test("a reminder names a due that is unpaid, never one that was cancelled", async ({
  books,
}) => {
  const lease = await books.lease();
  await books.call("end_tenancy", {
    tenancy: lease.tenancy_id,
    last_day: "2030-01-31",
  });
  await books.goTo("2030-03-22");
  expect(
    await rows(books.api.from("reminders").select("due_on, stage, amount")),
  ).toEqual([{ due_on: "2030-01-01", stage: "overdue", amount: 48000 }]);
});
