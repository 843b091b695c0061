import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import { asha, call, EMAIL, PHONE } from "./api.js";
import { followMail, fragment, redirectOf } from "./browser.js";

const test = testOn({
  "migrations/1_leases.sql":
    "create table leases (tenant uuid references auth.users);",
});

inEachGeneration(test, (test) => {
  test("creates, reads and updates a user", async ({ sandbox }) => {
    const { admin } = sandbox.admin().auth;
    const id = randomUUID();
    await admin.createUser({
      ...asha,
      id,
      phone: PHONE,
      app_metadata: { plan: "pro" },
    });
    expect((await admin.getUserById(id)).data.user).toMatchObject({
      email: EMAIL,
      phone: PHONE,
      app_metadata: {
        plan: "pro",
        provider: "email",
        providers: ["email", "phone"],
      },
    });
    expect((await admin.createUser(asha)).error).toMatchObject({
      status: 422,
      code: "email_exists",
    });
    expect((await admin.createUser({ phone: PHONE })).error?.code).toBe(
      "phone_exists",
    );
    expect((await admin.createUser({})).error?.code).toBe("validation_failed");
    const login = { email: "new@example.com", password: "a-new-password" };
    await admin.updateUserById(id, {
      ...login,
      email_confirm: true,
      role: "manager",
    });
    expect(
      (await sandbox.anon().auth.signInWithPassword(login)).data.user,
    ).toMatchObject({ id, role: "manager" });
    expect((await admin.getUserById(randomUUID())).error).toMatchObject({
      status: 404,
      code: "user_not_found",
    });
  });

  test("lists newest first, a page at a time", async ({ sandbox }) => {
    for (const n of [1, 2, 3])
      await sandbox.createUser({ email: `${n}@example.com` });
    const { admin } = sandbox.admin().auth;
    expect((await admin.listUsers({ page: 1, perPage: 2 })).data).toMatchObject(
      {
        users: [{ email: "3@example.com" }, { email: "2@example.com" }],
        total: 3,
        nextPage: 2,
        lastPage: 2,
      },
    );
    expect((await admin.listUsers()).data.users).toHaveLength(3);
  });

  test("a ban lasts its duration", async ({ sandbox }) => {
    const user = await sandbox.createUser(asha);
    const { auth } = await sandbox.as(user);
    const ban = (ban_duration: string) =>
      sandbox.admin().auth.admin.updateUserById(user.id, { ban_duration });
    expect((await ban("a week")).error?.code).toBe("validation_failed");
    await ban("1h30m");
    expect((await auth.refreshSession()).error?.code).toBe("user_banned");
    expect((await auth.signInWithPassword(asha)).error?.code).toBe(
      "user_banned",
    );
    await sandbox.advanceClock(5401);
    expect((await auth.signInWithPassword(asha)).error).toBeNull();
    await ban("876000h");
    expect((await ban("none")).data.user).not.toHaveProperty("banned_until");
  });

  test("a foreign key stops a delete but not a soft delete", async ({
    sandbox,
  }) => {
    const { id } = await sandbox.createUser(asha);
    const { admin } = sandbox.admin().auth;
    await sandbox.sql("insert into leases values ($1)", [id]);
    expect((await admin.deleteUser(id)).error?.message).toBe(
      "Database error deleting user",
    );
    expect((await admin.deleteUser(id, true)).error).toBeNull();
    const { user } = (await admin.getUserById(id)).data;
    expect(user).toHaveProperty("deleted_at");
    expect(JSON.stringify(user)).not.toContain(EMAIL);
    await sandbox.sql("delete from leases");
    await admin.deleteUser(id);
    expect(
      await sandbox.sql(
        "select id from auth.users union all select id from auth.identities",
      ),
    ).toEqual([]);
  });

  test("an invitation signs its reader in", async ({ sandbox }) => {
    const { admin } = sandbox.admin().auth;
    expect(
      (await admin.inviteUserByEmail(EMAIL, { data: { team: 1 } })).data.user,
    ).toMatchObject({
      invited_at: expect.any(String),
      user_metadata: { team: 1 },
    });
    expect(fragment(await followMail(sandbox, EMAIL))).toMatchObject({
      type: "invite",
      token_type: "bearer",
    });
    expect((await admin.inviteUserByEmail(EMAIL)).error?.code).toBe(
      "email_exists",
    );
  });

  test.for([
    ["signup", false, "signup"],
    ["invite", false, "invite"],
    ["magiclink", false, "signup"],
    ["magiclink", true, "magiclink"],
    ["recovery", true, "recovery"],
    ["email_change_new", true, "email_change"],
    ["email_change_current", true, "email_change"],
  ] as const)(
    "generates a %s link (known user: %s)",
    async ([type, known, followed], { sandbox }) => {
      if (known) await sandbox.createUser(asha);
      const { data } = await sandbox.admin().auth.admin.generateLink({
        ...asha,
        type,
        newEmail: "new@example.com",
        options: { redirectTo: "http://127.0.0.1:3000/next" },
      } as never);
      expect(data.properties?.email_otp).toMatch(/^\d{6}$/);
      const back = await redirectOf(data.properties!.action_link);
      expect([back.pathname, fragment(back).type]).toEqual(["/next", followed]);
      expect(await sandbox.inbox()).toEqual([]);
    },
  );

  test("lists, renames and deletes factors", async ({ sandbox }) => {
    const { id: userId } = await sandbox.createUser({ totp: true });
    const { mfa } = sandbox.admin().auth.admin;
    const { id } = (await mfa.listFactors({ userId })).data!.factors[0]!;
    const route = `PUT /admin/users/${userId}/factors/${id}`;
    expect(
      (
        await call(
          sandbox,
          route,
          { friendly_name: "Old" },
          sandbox.serviceRoleKey,
        )
      ).friendly_name,
    ).toBe("Old");
    await mfa.deleteFactor({ userId, id });
    expect((await mfa.listFactors({ userId })).data?.factors).toEqual([]);
  });
});

test("takes a password hash of any cost", async ({ sandbox }) => {
  const [row] = await sandbox.sql<{ hash: string }>(
    "select crypt($1, gen_salt('bf', 6)) as hash",
    [asha.password],
  );
  await sandbox.admin().auth.admin.createUser({
    email: EMAIL,
    password_hash: row!.hash,
    email_confirm: true,
  });
  expect((await sandbox.anon().auth.signInWithPassword(asha)).error).toBeNull();
});

test("keeps an audit log", async ({ sandbox }) => {
  await sandbox.anon().auth.signUp(asha);
  const headers = { authorization: `Bearer ${sandbox.serviceRoleKey}` };
  const response = await fetch(
    `${sandbox.apiUrl}/auth/v1/admin/audit?query=author:asha`,
    { headers },
  );
  expect(await response.json()).toMatchObject([
    { payload: { action: "login", actor_username: EMAIL } },
    { payload: { action: "user_signedup", log_type: "team" } },
  ]);
});

test.for([
  "POST /invite",
  "POST /admin/generate_link",
  "GET /admin/audit",
  "GET /admin/users",
  "POST /admin/users",
  "GET /admin/users/ID",
  "PUT /admin/users/ID",
  "DELETE /admin/users/ID",
  "GET /admin/users/ID/factors",
  "GET /admin/sso/providers",
])("%s needs the service key", async (route, { sandbox }) => {
  const { access_token, user } = await sandbox.session(
    await sandbox.createUser(),
  );
  for (const token of [access_token, sandbox.anonKey]) {
    const answer = await call(
      sandbox,
      route.replace("ID", user.id),
      undefined,
      token,
    );
    expect(answer).toMatchObject({ status: 403, code: "not_admin" });
  }
});
