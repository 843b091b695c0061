/** Rules that span rows hold when many requests arrive at once. */
import { expect, rows, test } from "./fixtures";

function atOnce(
  times: number,
  request: (index: number) => PromiseLike<{ error }>,
) {
  return Promise.all(
    Array.from({ length: times }, (_, index) => request(index)),
  );
}

/** The number that succeeded, once every other is seen to have failed for the right reason. */
function winners(results: { error }[], reason: string) {
  for (const { error } of results)
    if (error) expect(error.message).toContain(reason);
  return results.filter(({ error }) => !error).length;
}

test("50 parallel uses of one invite code have exactly one winner", async ({
  books,
  sandbox,
}) => {
  const lease = await books.lease();
  const tenants = [];
  for (let count = 0; count < 50; count++) {
    const user = await sandbox.createUser({
      userMetadata: { user_type: "tenant" },
    });
    tenants.push({ id: user.id, api: await sandbox.as(user) });
  }
  const results = await atOnce(50, (index) =>
    tenants[index].api.rpc("claim_lease", { code: lease.invite_code }),
  );
  expect(winners(results, "wrong or has been used")).toBe(1);
  expect((await books.tenancy(lease)).tenant_id).toBe(
    tenants[results.findIndex(({ error }) => !error)].id,
  );
});

test("a plan's limit, a property's dates and a deposit cannot be raced past", async ({
  books,
}) => {
  const { api, propertyId } = books;
  const added = await atOnce(12, () =>
    api
      .from("properties")
      .insert({ name: "More", property_type: "plot", city: "Goa" }),
  );
  expect(winners(added, "holds up to 5 properties")).toBe(4);

  const leases = await atOnce(12, () =>
    api.from("leases").insert({
      property_id: propertyId,
      tenant_name: "A",
      starts_on: "2030-03-01",
      ends_on: "2030-12-31",
      monthly_rent: 1,
      deposit: 300,
    }),
  );
  expect(winners(leases, "This property is let to")).toBe(1);

  const [{ tenancy_id }] = await rows(api.from("leases").select());
  const refunds = await atOnce(12, () =>
    api.from("deposit_entries").insert({
      tenancy_id,
      kind: "refunded",
      entered_on: "2030-03-20",
      amount: 100,
    }),
  );
  expect(winners(refunds, "more than the deposit held")).toBe(3);
});

test("parallel payments take each receipt number once, and a bank line counts once", async ({
  books,
}) => {
  const lease = await books.lease();
  const results = await atOnce(20, (index) =>
    books.api.from("rent_payments").insert({
      lease_id: lease.id,
      paid_on: "2030-03-20",
      amount: 48000,
      method: "upi",
      bank_line: `line ${index % 5}`,
    }),
  );
  expect(winners(results, "bank_line_counts_once")).toBe(5);
  expect(
    (await rows(books.api.from("receipts").select().order("number"))).map(
      ({ number, covers_from }) => `${number} ${covers_from}`,
    ),
  ).toEqual([1, 2, 3, 4, 5].map((month) => `${month} 2030-0${month}-01`));
});

test("parallel changes of different kinds to one tenancy all go through", async ({
  books,
}) => {
  const lease = await books.lease();
  const renewal = await books.call("renew_lease", {
    lease: lease.id,
    new_ends_on: "2031-10-31",
    new_rent: 1,
  });
  const { api } = books;
  const { tenancy_id } = lease;
  const changes = [
    (n) =>
      api
        .from("leases")
        .update({ tenant_name: `Asha ${n}` })
        .eq("id", lease.id),
    (n) =>
      api
        .from("leases")
        .update({ tenant_phone: String(n) })
        .eq("id", renewal),
    () =>
      api.from("deposit_entries").insert({
        tenancy_id,
        kind: "received",
        entered_on: "2030-03-20",
        amount: 1,
      }),
    () =>
      api.rpc("change_rent", {
        tenancy: tenancy_id,
        from_date: "2030-03-01",
        new_rent: 50000,
      }),
  ];
  const results = await atOnce(20, (index) => changes[index % 4](index));
  expect(results.map(({ error }) => error)).toEqual(results.map(() => null));
  expect(await books.tenancy(lease)).toMatchObject({
    arrears: 146000,
    deposit_held: 96005,
  });
});
