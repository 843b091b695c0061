import { describe, expect } from "vitest";
import { testOn } from "../harness/index.js";
import { ada, project } from "./notes.js";

const test = testOn(project);

test("a fault fires by path, method and count", async ({ sandbox }) => {
  const url = `${sandbox.apiUrl}/rest/v1/notes`;
  await sandbox.fault({
    path: "/rest/v1/no",
    method: "get",
    status: 418,
    times: 2,
  });
  expect((await fetch(url, { method: "HEAD" })).status).toBe(200);
  const failed = await fetch(url);
  expect(failed.headers.get("access-control-allow-origin")).toBe("*");
  expect([
    failed.status,
    (await fetch(url)).status,
    (await fetch(url)).status,
  ]).toEqual([418, 418, 200]);
});

test("a delayed request is still answered", async ({ sandbox }) => {
  await sandbox.fault({ path: "/rest/v1/notes?select=id", delay_ms: 200 });
  const { data } = await sandbox.admin().from("notes").select("id");
  expect(data).toEqual([{ id: 1 }]);
  expect((await sandbox.requests())[0].ms).toBeGreaterThanOrEqual(200);
});

test("a dropped request fails, and never reaches its service", async ({
  sandbox,
}) => {
  await sandbox.fault({ path: "/rest", drop: true });
  const headers = { authorization: `Bearer ${sandbox.serviceRoleKey}` };
  const url = `${sandbox.apiUrl}/rest/v1/notes?id=eq.1`;
  await expect(fetch(url, { method: "DELETE", headers })).rejects.toThrow();
  await sandbox.clearFaults();
  expect(await (await fetch(url, { headers })).json()).toHaveLength(1);
});

test("a canned body stands in for an edge function", async ({ sandbox }) => {
  await sandbox.fault({ path: "/functions/v1/quote", body: { price: 3 } });
  expect((await sandbox.anon().functions.invoke("quote")).data).toEqual({
    price: 3,
  });
});

describe("what supabase-js makes of", () => {
  test("a lost session", async ({ sandbox }) => {
    const client = await sandbox.as(ada.email);
    await sandbox.fault({
      path: "/auth/v1/user",
      status: 403,
      body: { code: "session_not_found", message: "gone" },
    });
    expect((await client.auth.getUser()).error?.message).toBe(
      "Auth session missing!",
    );
    expect((await client.auth.getSession()).data.session).toBeNull();
  });

  test("a sign-in without a session", async ({ sandbox }) => {
    await sandbox.fault({ path: "/auth/v1/token", body: {} });
    const { error } = await sandbox.anon().auth.signInWithPassword(ada);
    expect(error).toMatchObject({
      message: "Auth session or user missing",
      status: 500,
    });
  });

  test("a weak password", async ({ sandbox }) => {
    const body = {
      code: "weak_password",
      message: "weak",
      weak_password: { reasons: ["pwned"] },
    };
    await sandbox.fault({ path: "/auth/v1/signup", status: 422, body });
    expect((await sandbox.anon().auth.signUp(ada)).error).toMatchObject({
      code: "weak_password",
      reasons: ["pwned"],
    });
  });

  for (const status of [502, 503, 504]) {
    test(`a gateway's ${status}`, async ({ sandbox }) => {
      await sandbox.fault({ path: "/auth", status });
      const { error } = await sandbox.anon().auth.signInWithPassword(ada);
      expect(error?.name).toBe("AuthRetryableFetchError");
    });
  }

  for (const status of [401, 403, 404]) {
    test(`a sign-out's ${status}`, async ({ sandbox }) => {
      const client = await sandbox.as(ada.email);
      await sandbox.fault({ path: "/auth/v1/logout", status });
      expect((await client.auth.signOut()).error).toBeNull();
      expect((await sandbox.requests())[0].status).toBe(status);
    });
  }

  test("an expired token", async ({ sandbox }) => {
    await sandbox.advanceClock(-2 * 3600);
    const { access_token } = await sandbox.session(ada.email);
    const { error } = await sandbox.anon().auth.getClaims(access_token);
    expect(error?.message).toBe("JWT has expired");
  });
});
