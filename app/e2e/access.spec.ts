/** Access ends with the session, the appointment or the link to a lease. */
import { rows } from "./books/fixtures";
import { expect, PASSWORD, photo, test } from "./fixtures";
import { button, field, link, panel, stat, title } from "./locators";
import { seededProperty } from "./routes";
import { expectLive, remove, submit } from "./steps";

test("a removed manager loses the repairs, documents and photos that they added", async ({
  sandbox,
}) => {
  const [owner, manager] = [
    await sandbox.as("owner@example.com"),
    await sandbox.as("manager@example.com"),
  ];
  const property_id = seededProperty(2);
  const path = "a0000000-0000-4000-8000-000000000006/a.png";
  const buckets = ["documents", "maintenance-photos"];
  for (const bucket of buckets)
    await manager.storage
      .from(bucket)
      .upload(path, photo.buffer, { contentType: "image/png" });
  await rows(
    manager
      .from("documents")
      .insert({ property_id, title: "Survey", kind: "other", path }),
  );
  await rows(
    manager
      .from("maintenance_requests")
      .insert({ property_id, title: "Gate", photo_paths: [path] }),
  );
  await rows(
    owner.from("properties").update({ manager_id: null }).eq("id", property_id),
  );

  for (const table of ["maintenance_requests", "repairs", "documents"])
    expect(
      await rows(manager.from(table).select().eq("property_id", property_id)),
      table,
    ).toEqual([]);
  expect(
    await rows(manager.from("documents").delete().eq("path", path).select()),
  ).toEqual([]);
  for (const bucket of buckets) {
    expect(
      (await manager.storage.from(bucket).download(path)).data,
      bucket,
    ).toBeNull();
    expect(
      (await manager.storage.from(bucket).remove([path])).data,
      bucket,
    ).toEqual([]);
    expect(
      (await owner.storage.from(bucket).download(path)).error,
      bucket,
    ).toBeNull();
  }
});

test("a used reset link offers no way to change the password of whoever is signed in", async ({
  page,
  enter,
  sandbox,
  request,
}) => {
  await enter("owner", "/terms");
  await sandbox.anon().auth.resetPasswordForEmail("agent@example.com", {
    redirectTo: new URL("/reset-password", page.url()).href,
  });
  const recovery = await sandbox.waitForLink("agent@example.com");
  await request.get(recovery, { maxRedirects: 0 });
  await page.goto(recovery);
  await expect(page.getByRole("alert")).toHaveText(
    "Email link is invalid or has expired",
  );
  await expect(page.getByText("ask for another")).toBeVisible();
  await expect(field(page, "New password")).toBeHidden();
});

test("an ended session reads nothing, and its open tab signs out", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter("owner", "/documents");
  await expect(page.getByText("Khata certificate")).toBeVisible();
  const [ended, other] = [
    await sandbox.as("owner@example.com"),
    await sandbox.as("owner@example.com"),
  ];
  await other.auth.signOut({ scope: "others" });
  expect(await rows(ended.from("properties").select())).toEqual([]);
  await link(page, "Tenants").click();
  await expect(page).toHaveURL("/signin");
});

test("a deleted user is taken to sign in", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await enter(landlord, "/documents");
  await expect(page.getByText("No documents yet")).toBeVisible();
  await sandbox.admin().auth.admin.deleteUser(landlord.id);
  await page.reload();
  await expect(page).toHaveURL("/signin");
});

test("a second factor enrolled elsewhere is asked for on this device", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await enter(landlord, "/documents");
  await expect(page.getByText("No documents yet")).toBeVisible();
  const { auth } = await sandbox.as(landlord);
  const { data: factor } = await auth.mfa.enroll({ factorType: "totp" });
  const code = () => sandbox.totp({ secret: factor.totp.secret });
  await auth.mfa.challengeAndVerify({
    factorId: factor.id,
    code: await code(),
  });

  // Supabase ends the account's other password-only sessions.
  await link(page, "Portfolio").click();
  await expect(page).toHaveURL("/signin");
  await submit(
    page.getByRole("main"),
    { "Email or phone": landlord.email, Password: PASSWORD },
    "Sign In",
  );
  await expect(title(page)).toHaveText("Two-step verification");
  await submit(page, { Code: await code() }, "Verify");
  await expect(link(page, "Test Flat")).toBeVisible();
});

test("an owner sees who used an invite code, and removes them", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  const stranger = await sandbox.as("tenant@example.com");
  const claim = () => stranger.rpc("claim_lease", { code: lease.invite_code });
  await rows(claim());
  await enter(landlord, lease.path);
  await expect(panel(page, "Tenant's account")).toContainText(
    "Rohan Desai · tenant@example.com",
  );
  await remove(page, "Remove this account");
  await expect(panel(page, "Tenant's account")).toContainText("Invite code");
  expect(
    await rows(stranger.from("leases").select().eq("id", lease.id)),
  ).toEqual([]);
  expect((await claim()).error.message).toContain("wrong or has been used");
});

test("a tenant sees the owner's repairs as they are raised, without their cost", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter("tenant", "/maintenance");
  await expectLive(page);
  const owner = await sandbox.as("owner@example.com");
  await rows(
    owner
      .from("maintenance_requests")
      .insert({ property_id: seededProperty(1), title: "Paint the gate" }),
  );
  await rows(
    owner
      .from("maintenance_requests")
      .update({ cost: 7777 })
      .eq("title", "Paint the gate"),
  );
  await expect(page.getByText("Paint the gate")).toBeVisible();
  const tenant = await sandbox.as("tenant@example.com");
  expect(
    await rows(
      tenant.from("repairs").select("cost").eq("title", "Paint the gate"),
    ),
  ).toEqual([{ cost: null }]);
});

test("the tenant and the manager get the owner's rates, but not her own tax rate", async ({
  page,
  enter,
  enterElsewhere,
  sandbox,
}) => {
  const owner = await sandbox.as("owner@example.com");
  const figures = {
    tds_monthly_rent: 10000,
    tds_individual_percent: 5,
    income_tax_percent: 17,
  };
  await rows(
    owner.from("letting_rules").insert(
      Object.entries(figures).map(([key, value]) => ({
        key,
        value,
        effective_from: "2020-01-01",
      })),
    ),
  );
  await enter("tenant", "/dashboard");
  await expect(stat(page, "Monthly rent")).toHaveText("₹48,000");
  await expect(panel(page, "Terms")).toContainText("Tax to deduct5%");

  const manager = await enterElsewhere("manager", "/legal-compliance");
  const rates = panel(manager, "Rates and thresholds");
  await expect(
    rates
      .getByRole("listitem")
      .filter({ hasText: "Ananya Rao, from 1 Jan 2020" }),
  ).toHaveText([/₹10,000$/, /5%$/]);
  await expect(rates.getByRole("button")).toHaveCount(0);
});

for (const [type, plan] of [
  ["tenant", "Tenant"],
  ["property_manager", "Manager"],
]) {
  test(`a new ${type} is sent to Billing, and offered one free plan`, async ({
    page,
    signIn,
    sandbox,
  }) => {
    await signIn(
      await sandbox.createUser({ userMetadata: { user_type: type } }),
    );
    await page.goto("/dashboard");
    await expect(page).toHaveURL("/billing");
    await expect(page.getByRole("button", { name: /^Choose/ })).toHaveText([
      `Choose ${plan}`,
    ]);
    await button(page, `Choose ${plan}`).click();
    await expect(title(page)).toHaveText("Dashboard");
  });
}
