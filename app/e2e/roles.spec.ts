/** Row security, through the API alone: each role reads and writes its own records and no others. */
import { expect, test } from "supabase-emulator/playwright";
import { seededProperty } from "./routes";

const accountId = (n: number) => `a0000000-0000-4000-8000-00000000000${n}`;
const upTo = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** The seed's properties that each login owns or manages. */
const roles = {
  owner: { id: accountId(1), properties: upTo(1, 24) },
  nri: { id: accountId(2), properties: upTo(25, 28) },
  agent: { id: accountId(3), properties: upTo(29, 32) },
  agency: { id: accountId(4), properties: upTo(33, 36) },
  tenant: { id: accountId(5), properties: [] },
  manager: { id: accountId(6), properties: [1, 2, 3, 4, 5, 25, 26] },
  visitor: { id: accountId(9), properties: [] },
};

const OURS = "property_id::text = any (string_to_array($2, ','))";
const OWNED =
  "property_id in (select id from properties where owner_id::text = $1)";

const TENANCIES = `select tenancy_id from leases where ${OURS} or tenant_id::text = $1`;

/** For each table, the rows that user $1 with properties $2 should see. */
const readable = {
  profiles: "id::text = $1",
  properties: OURS.replace("property_id", "id"),
  property_photos: OURS,
  leases: `${OURS} or tenant_id::text = $1`,
  rent_payments: `lease_id in (select id from leases where ${OURS} or tenant_id::text = $1)`,
  ledger_entries: OURS,
  maintenance_requests: `${OURS} or raised_by::text = $1`,
  duties: OURS,
  documents: `${OURS} or owner_id::text = $1`,
  deals: "owner_id::text = $1",
  enquiries: OWNED,
  chat_messages: "owner_id::text = $1",
  contact_messages: "false",
  tenancies: `id in (${TENANCIES})`,
  tenancy_charges: `tenancy_id in (${TENANCIES})`,
  deposit_entries: `tenancy_id in (${TENANCIES})`,
  receipts: `tenancy_id in (${TENANCIES})`,
};

const views = [
  "property_overview",
  "lease_overview",
  "lease_parties",
  "rent_dues",
  "ledger",
  "daily_cash_flow",
  "charges",
  "rent_terms",
  "receipt_shares",
  "tenancy_entries",
  "tenancy_overview",
  "repairs",
  "property_managers",
];

const closedToVisitors = [
  "tenancy_entries",
  "tenancy_overview",
  "repairs",
  "lease_overview",
  "lease_parties",
  "property_managers",
];

/** Gives a stranger one row in every table, and a file in every bucket. */
async function addStranger(sandbox) {
  const user = await sandbox.createUser();
  const client = await sandbox.as(user);
  const rows = {};
  const add = async (table, values) => {
    const { data } = await client
      .from(table)
      .insert(values)
      .select()
      .single()
      .throwOnError();
    rows[table] = { values, id: data.id };
    return data.id;
  };
  const owner_id = user.id;
  const day = "2020-01-01";
  const property_id = await add("properties", {
    owner_id,
    name: "Private",
    property_type: "villa",
    city: "Goa",
  });
  const lease_id = await add("leases", {
    property_id,
    tenant_name: "Private",
    starts_on: day,
    ends_on: day,
    monthly_rent: 1,
  });
  await add("property_photos", { property_id, path: "private.png" });
  await add("rent_payments", {
    lease_id,
    paid_on: day,
    amount: 1,
    method: "cash",
  });
  await add("ledger_entries", {
    property_id,
    entered_on: day,
    category: "rent",
    amount: 1,
  });
  await add("maintenance_requests", {
    property_id,
    title: "Private",
    priority: "low",
  });
  await add("duties", { property_id, title: "Private", due_on: day });
  await add("documents", {
    owner_id,
    property_id,
    title: "Private",
    kind: "other",
    path: `${owner_id}/a.png`,
  });
  await add("deals", {
    owner_id,
    title: "Private",
    kind: "sale",
    client_name: "Private",
    value: 1,
  });
  await add("letting_rules", {
    owner_id,
    key: "income_tax_percent",
    value: 1,
    effective_from: day,
  });
  await add("chat_messages", {
    owner_id,
    question: "Private",
    answer: "Private",
  });
  await client
    .from("contact_messages")
    .insert({
      topic: "demo",
      name: "Private",
      email: user.email,
      message: "Private",
    })
    .throwOnError();

  const files = {
    documents: `${owner_id}/a.png`,
    "maintenance-photos": `${owner_id}/a.png`,
    avatars: `${owner_id}/a.png`,
    "property-photos": `${property_id}/a.png`,
  };
  for (const [bucket, path] of Object.entries(files)) {
    expect((await upload(client, bucket, path)).error).toBeNull();
  }
  const {
    data: { tenancy_id },
  } = await client.from("leases").select().single();
  return { user, client, rows, files, property_id, lease_id, tenancy_id };
}

function upload(client, bucket, path) {
  return client.storage.from(bucket).upload(path, Buffer.from("image"), {
    contentType: "image/png",
    upsert: true,
  });
}

const clientOf = (sandbox, role) =>
  role === "visitor" ? sandbox.anon() : sandbox.as(`${role}@example.com`);

for (const [role, { id, properties }] of Object.entries(roles)) {
  test(`${role} reads exactly its own rows`, async ({ sandbox }) => {
    const stranger = await addStranger(sandbox);
    const client = await clientOf(sandbox, role);
    for (const [table, condition] of Object.entries(readable)) {
      const expected = await sandbox.sql(
        `select id::text from ${table} where $1::text || $2::text <> '' and (${condition})`,
        [id, properties.map(seededProperty).join()],
      );
      const { data } = await client.from(table).select("id").throwOnError();
      expect(data.map((row) => String(row.id)).sort(), table).toEqual(
        expected.map((row) => row.id).sort(),
      );
    }
    for (const view of [...views, "listings", "agents", "letting_rules"]) {
      const { data, error } = await client.from(view).select();
      const isClosed = role === "visitor" && closedToVisitors.includes(view);
      expect(error?.code, view).toBe(isClosed ? "42501" : undefined);
      for (const secret of [
        stranger.user.id,
        stranger.property_id,
        stranger.lease_id,
        stranger.tenancy_id,
        stranger.rows.rent_payments.id,
      ])
        expect(JSON.stringify(data), view).not.toContain(secret);
    }
    for (const bucket of ["documents", "maintenance-photos"]) {
      expect(
        (
          await client.storage
            .from(bucket)
            .createSignedUrl(stranger.files[bucket], 60)
        ).data,
        bucket,
      ).toBeNull();
    }
  });

  test(`${role} changes nothing of a stranger's`, async ({ sandbox }) => {
    const { user, rows, files, property_id, tenancy_id } =
      await addStranger(sandbox);
    const client = await clientOf(sandbox, role);
    const [tenancy, day] = [tenancy_id, "2020-01-01"];
    const entry = { tenancy_id, entered_on: day, amount: 1, note: "Why" };
    for (const write of [
      client.from("tenancy_charges").insert({ ...entry, kind: "fee" }),
      client.from("deposit_entries").insert({ ...entry, kind: "received" }),
      client.rpc("change_rent", { tenancy, from_date: day, new_rent: 2 }),
      client.rpc("end_tenancy", { tenancy, last_day: day }),
      client.rpc("remove_tenant_account", { tenancy, account: user.id }),
      client.rpc("cancel_payment", {
        payment: rows.rent_payments.id,
        reason: "Why",
      }),
    ])
      expect((await write).error?.code, write.url.pathname).toBe("42501");
    for (const [table, { id, values }] of Object.entries(rows)) {
      expect(
        (await client.from(table).insert(values)).error?.code,
        `insert ${table}`,
      ).toBe("42501");
      const change = Object.fromEntries(Object.entries(values).slice(-1));
      const { data, error } = await client
        .from(table)
        .update(change)
        .eq("id", id)
        .select();
      // Some columns have no grant, and the others have no rows that the user may change.
      expect([[], "42501"], `update ${table}`).toContainEqual(
        data ?? error.code,
      );
      expect(
        (await client.from(table).delete().eq("id", id).select()).data,
        `delete ${table}`,
      ).toEqual([]);
    }
    expect(
      (
        await client
          .from("profiles")
          .update({ city: "Elsewhere" })
          .eq("id", user.id)
          .select()
      ).data,
    ).toEqual([]);
    expect(
      (
        await client.rpc("assign_manager", {
          property: property_id,
          manager_email: "manager@example.com",
        })
      ).error?.code,
    ).toBe("42501");
    expect(
      (
        await client.from("enquiries").insert({
          property_id,
          name: "A",
          email: "a@example.com",
          message: "Unlisted",
        })
      ).error?.code,
    ).toBe("42501");
    for (const [bucket, path] of Object.entries(files)) {
      expect(
        (await upload(client, bucket, path)).error?.message,
        bucket,
      ).toContain("row-level security");
      expect(
        (await client.storage.from(bucket).remove([path])).data,
        bucket,
      ).toEqual([]);
    }
  });
}

test("a tenant cannot alter the lease, its payments or a repair's cost, or see the books", async ({
  sandbox,
}) => {
  const tenant = await clientOf(sandbox, "tenant");
  const {
    data: [lease],
  } = await tenant.from("lease_overview").select().eq("status", "active");
  expect(lease).toMatchObject({
    property_name: "Lakeview Residency 4B",
    landlord_name: "Ananya Rao",
  });

  expect(
    (
      await tenant
        .from("leases")
        .update({ monthly_rent: 1 })
        .eq("id", lease.id)
        .select()
    ).data,
  ).toEqual([]);
  expect(
    (
      await tenant
        .from("rent_payments")
        .delete()
        .eq("lease_id", lease.id)
        .select()
    ).data,
  ).toEqual([]);
  expect(
    (
      await tenant
        .from("maintenance_requests")
        .update({ cost: 1 })
        .eq("property_id", lease.property_id)
        .select()
    ).data,
  ).toEqual([]);
  expect((await tenant.from("ledger").select()).data).toEqual([]);
  for (const [table, values] of Object.entries({
    rent_payments: {
      lease_id: lease.id,
      paid_on: "2026-01-01",
      amount: 1,
      method: "cash",
    },
    maintenance_requests: {
      property_id: lease.property_id,
      title: "Refund",
      status: "resolved",
      cost: 5,
    },
    properties: { name: "Mine", property_type: "villa", city: "Goa" },
    deals: { title: "Mine", kind: "sale", client_name: "Me", value: 1 },
  })) {
    expect((await tenant.from(table).insert(values)).error?.code, table).toBe(
      "42501",
    );
  }
  expect(
    (
      await tenant
        .from("profiles")
        .update({ user_type: "owner" })
        .eq("id", roles.tenant.id)
    ).error?.message,
  ).toContain("cannot be changed");
});

test("a manager runs an assigned property but cannot edit, take or delete it", async ({
  sandbox,
}) => {
  const manager = await clientOf(sandbox, "manager");
  const id = seededProperty(1);
  expect(
    (
      await manager.from("ledger_entries").insert({
        property_id: id,
        entered_on: "2026-01-01",
        category: "repairs",
        amount: 1,
      })
    ).error,
  ).toBeNull();
  expect(
    (
      await manager.storage
        .from("documents")
        .download(`${roles.owner.id}/sale_deed.pdf`)
    ).error,
  ).toBeNull();
  expect(
    (
      await manager.storage
        .from("documents")
        .download(`${roles.owner.id}/insurance_policy.pdf`)
    ).data,
  ).toBeNull();
  expect(
    (
      await manager
        .from("properties")
        .update({ owner_id: roles.manager.id })
        .eq("id", id)
        .select()
    ).data,
  ).toEqual([]);
  expect(
    (await manager.from("properties").delete().eq("id", id).select()).data,
  ).toEqual([]);
});

test("a lease that a manager adds gets the duties of the owner's figures", async ({
  sandbox,
}) => {
  const owner = await clientOf(sandbox, "owner");
  await owner
    .from("letting_rules")
    .insert({
      key: "registration_months",
      value: 3,
      effective_from: "2020-01-01",
    })
    .throwOnError();
  const manager = await clientOf(sandbox, "manager");
  const { data: lease } = await manager
    .from("leases")
    .insert({
      property_id: seededProperty(1),
      tenant_name: "Half Year Ltd",
      tenant_kind: "business",
      starts_on: "2090-01-01",
      ends_on: "2090-06-30",
      monthly_rent: 1,
    })
    .select("id")
    .single()
    .throwOnError();
  const { data } = await manager
    .from("duties")
    .select("title")
    .eq("lease_id", lease.id);
  expect(data).toEqual([{ title: "Register the lease with Half Year Ltd" }]);
});

test("naming another user's file in a row of one's own does not open it", async ({
  sandbox,
}) => {
  const { files } = await addStranger(sandbox);
  const agent = await clientOf(sandbox, "agent");
  expect(
    (
      await agent
        .from("documents")
        .insert({ title: "Theirs", kind: "other", path: files.documents })
    ).error?.code,
  ).toBe("23514");
  await agent
    .from("maintenance_requests")
    .insert({
      property_id: seededProperty(29),
      title: "Theirs",
      photo_paths: [files["maintenance-photos"]],
    })
    .throwOnError();
  expect(
    (
      await agent.storage
        .from("maintenance-photos")
        .download(files["maintenance-photos"])
    ).data,
  ).toBeNull();
});

test("the public views hold no private column and take no writes", async ({
  sandbox,
}) => {
  const visitor = sandbox.anon();
  expect(
    (await visitor.from("listings").select("purchase_price")).error?.code,
  ).toBe("42703");
  expect((await visitor.from("agents").select("pan")).error?.code).toBe(
    "42703",
  );
  expect(
    (
      await visitor
        .from("agents")
        .update({ full_name: "Changed" })
        .eq("id", roles.agent.id)
    ).error?.code,
  ).toBe("42501");
  await visitor
    .rpc("subscribe", { address: "reader@example.com" })
    .throwOnError();
  expect((await visitor.from("newsletter_subscribers").select()).data).toEqual(
    [],
  );
});

test("once a second factor exists, a password alone reads and writes nothing", async ({
  sandbox,
}) => {
  const { user, client, rows, files } = await addStranger(sandbox);
  const { data: factor } = await client.auth.mfa.enroll({ factorType: "totp" });
  await client.auth.mfa.challengeAndVerify({
    factorId: factor.id,
    code: await sandbox.totp({ secret: factor.totp.secret }),
  });
  const passwordOnly = await sandbox.as(user, { aal: "aal1" });

  for (const table of [
    ...Object.keys(rows),
    "profiles",
    ...views.slice(0, -1),
  ]) {
    expect((await passwordOnly.from(table).select()).data, table).toEqual([]);
    expect((await client.from(table).select()).data, table).not.toEqual([]);
  }
  expect(
    (await passwordOnly.from("deals").insert(rows.deals.values)).error?.code,
  ).toBe("42501");
  expect(
    (await passwordOnly.storage.from("documents").download(files.documents))
      .data,
  ).toBeNull();
});
