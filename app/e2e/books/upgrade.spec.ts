/** Data stored under the first release's migrations opens whole under today's. */
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "@playwright/test";
import { startEmulator } from "supabase-emulator";

const OWNER = { id: "a0000000-0000-4000-8000-000000000001" };

/** What the first release's pages would have stored. Terms count months back from this one. */
const HISTORY = `
  create function private.month(back int) returns date language sql
  as $$ select (date_trunc('month', today()) - back * interval '1 month')::date $$;
  insert into properties (id, owner_id, name, property_type, city)
  select md5(name)::uuid, '${OWNER.id}', name, 'apartment', 'Pune' from unnest(array['A', 'B', 'C']) name;
  insert into leases (id, property_id, tenant_name, starts_on, ends_on, monthly_rent, deposit, deposit_refunded)
  select md5(id)::uuid, md5(property)::uuid, tenant, private.month(first), private.month(last) - 1, rent, deposit, refunded
  from (values
    ('a1', 'A', 'Asha', 6, 3, 1000, 2000, 2000), ('a2', 'A', 'Asha', 3, -8, 1100, 1500, 0),
    ('b1', 'B', 'Bala', 4, 2, 500, 900, 400), ('b2', 'B', 'Chitra', 2, -9, 700, 0, 0),
    ('c1', 'C', 'Dev', 2, 1, 300, 0, 0), ('c2', 'C', 'Esha', 1, -9, 200, 0, 0)
  ) as terms (id, property, tenant, first, last, rent, deposit, refunded);
  update leases set tenant_email = 'broker@example.com' where property_id = md5('C')::uuid;
  insert into rent_payments (lease_id, paid_on, amount, method) values
    (md5('a1')::uuid, private.month(6), 3500, 'upi'), (md5('b1')::uuid, private.month(4), 1, 'cash'),
    (md5('b1')::uuid, private.month(4), 600, 'cash'), (md5('a2')::uuid, private.month(3), 1100, 'upi'),
    (md5('b2')::uuid, today() + 40, 700, 'cheque');
  delete from rent_payments where amount = 1`;

const KEPT = [
  "select lease_id, due_on, period_ends_on, amount from rent_dues order by 1, 2",
  "select id, receipt_number, lease_id, paid_on, amount from rent_payments order by 2",
  "select id, starts_on, ends_on, monthly_rent, deposit, deposit_refunded, invite_code from lease_overview order by 1",
  "select * from property_totals('1900-01-01', today()) order by 1",
];

test("stored charges, payments, receipt numbers and deposits are kept, and renewals join up", async ({}, testInfo) => {
  const [released, data] = [
    testInfo.outputPath("released"),
    testInfo.outputPath("data"),
  ];
  cpSync("fixtures/portfolio", released, {
    recursive: true,
    filter: (path) =>
      !path.endsWith(".sql") || basename(path).startsWith("20260101"),
  });

  const old = await startEmulator({ project: released, data });
  for (const statement of HISTORY.split(";\n")) await old.sql(statement);
  const read = (emulator) =>
    Promise.all(KEPT.map((query) => emulator.sql(query, [], { as: OWNER })));
  const before = await read(old);
  await old.stop();
  expect(before.map((rows) => rows.length)).toEqual([15, 4, 6, 2]);

  const now = await startEmulator({ project: "fixtures/portfolio", data });
  try {
    const sql = (query) => now.sql(query, [], { as: OWNER });
    expect(await read(now)).toEqual(before);
    expect(
      await sql(
        "select tenant_name, balance, deposit_held from tenancy_overview order by 1",
      ),
    ).toEqual([
      // The 500 overpaid in the first term now counts: 3,000 + 4,400 - 4,600.
      { tenant_name: "Asha", balance: 2800, deposit_held: 1500 },
      { tenant_name: "Bala", balance: 400, deposit_held: 500 },
      // The cheque dated ahead does not count yet.
      { tenant_name: "Chitra", balance: 2100, deposit_held: 0 },
      // Sharing a broker's address does not make two tenants one.
      { tenant_name: "Dev", balance: 300, deposit_held: 0 },
      { tenant_name: "Esha", balance: 400, deposit_held: 0 },
    ]);
    expect(
      (
        await sql(
          "select kind || ' ' || amount as entry from deposit_entries order by amount",
        )
      ).map(({ entry }) => entry),
    ).toEqual([
      "refunded 400.00",
      "refunded 500.00",
      "received 900.00",
      "received 2000.00",
    ]);
    await sql(
      "insert into rent_payments (lease_id, paid_on, amount, method) values (md5('a2')::uuid, today(), 1, 'upi')",
    );
    expect(
      (await sql("select number from receipts order by 1")).map(
        ({ number }) => number,
      ),
    ).toEqual([1, 3, 4, 5, 6]);
  } finally {
    await now.stop();
  }
});
