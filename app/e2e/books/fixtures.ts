/** A landlord's books through the API alone, for tests in which the page is not the point. */
import { test as base, expect } from "supabase-emulator/playwright";

export { expect };

export async function rows(query) {
  return (await query.throwOnError()).data;
}

/** The message with which a call is refused. */
export async function refusal(query) {
  return (await query).error?.message;
}

export async function setDay(sandbox, day: string) {
  await sandbox.setClock(`${day}T06:00:00Z`);
}

async function openBooks(sandbox) {
  await setDay(sandbox, "2030-03-20");
  const user = await sandbox.createUser({
    userMetadata: { full_name: "Test Landlord", user_type: "owner" },
  });
  const books = {
    user,
    api: await sandbox.as(user),
    propertyId: "",
    /** Tokens do not outlast a jump of the clock. */
    async goTo(day: string) {
      await setDay(sandbox, day);
      books.api = await sandbox.as(user);
    },
    add: (table: string, values: object) =>
      rows(books.api.from(table).insert(values).select().single()),
    call: (name: string, args: object) => rows(books.api.rpc(name, args)),
    addProperty: (values = {}) =>
      books.add("properties", {
        name: "Test Flat",
        property_type: "apartment",
        city: "Pune",
        ...values,
      }),
    /** By default, three dues of 48,000 have fallen. */
    lease: (values = {}) =>
      books.add("leases", {
        property_id: books.propertyId,
        tenant_name: "Asha Rao",
        starts_on: "2030-01-01",
        ends_on: "2030-11-30",
        monthly_rent: 48000,
        deposit: 96000,
        ...values,
      }),
    pay: (lease, amount: number, paid_on = "2030-03-20") =>
      books.add("rent_payments", {
        lease_id: lease.id,
        paid_on,
        amount,
        method: "upi",
      }),
    tenancy: (lease) =>
      rows(
        books.api
          .from("tenancy_overview")
          .select()
          .eq("id", lease.tenancy_id)
          .single(),
      ),
    receipt: (payment) =>
      rows(books.api.from("receipts").select().eq("id", payment.id).single()),
    statement: async (lease) =>
      (
        await rows(
          books.api
            .from("tenancy_entries")
            .select()
            .eq("tenancy_id", lease.tenancy_id)
            .order("entered_on")
            .order("created_at"),
        )
      ).map(
        ({ entered_on, kind, amount }) => `${entered_on} ${kind} ${amount}`,
      ),
    totals: (from_date: string, to_date: string) =>
      books.call("property_totals", { from_date, to_date }),
  };
  books.propertyId = (
    await books.addProperty({
      purchased_on: "2028-01-01",
      purchase_price: 5000000,
    })
  ).id;
  return books;
}

export const test = base.extend<{
  books: Awaited<ReturnType<typeof openBooks>>;
}>({
  books: async ({ sandbox }, use) => use(await openBooks(sandbox)),
});
