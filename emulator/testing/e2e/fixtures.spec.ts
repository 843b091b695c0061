import { devices, type Page } from "@playwright/test";
import { expect, test } from "supabase-emulator/playwright";

test.use({
  emulatorLaunch: {
    project: "emulator/testing/e2e/project",
    site: "emulator/testing/e2e/site",
  },
});

async function readNotes(page: Page) {
  await page.goto("/");
  return page.evaluate(async () => (await fetch("/rest/v1/notes")).json());
}

const claimsOf = (token: string) =>
  JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString());

test("pages, further contexts and requests all reach the test's sandbox", async ({
  page,
  browser,
  request,
  sandbox,
  emulator,
}) => {
  await sandbox.sql("insert into notes values ('mine')");
  const mine = [{ body: "mine" }];
  const other = await browser.newContext({ userAgent: "Another/1.0" });
  expect(await readNotes(page)).toEqual(mine);
  expect(await readNotes(await other.newPage())).toEqual(mine);
  expect(await (await request.get("/rest/v1/notes")).json()).toEqual(mine);
  expect(await (await page.request.get("/rest/v1/notes")).json()).toEqual(mine);
  expect(await emulator.sql("table notes")).toEqual([]);
  await other.close();
});

test.describe("on a device", () => {
  test.use({ userAgent: devices["Pixel 7"].userAgent });

  test("the page keeps its User-Agent, and gains the tag", async ({
    page,
    sandbox,
  }) => {
    expect(await page.evaluate(() => navigator.userAgent)).toBe(
      `${devices["Pixel 7"].userAgent} ${sandbox.userAgentTag}`,
    );
  });
});

test("signIn stores a session once, at either level", async ({
  page,
  signIn,
}) => {
  const stored = () =>
    page.evaluate(() =>
      JSON.parse(localStorage.getItem("sb-127-auth-token") ?? "null"),
    );
  for (const aal of ["aal1", "aal2"] as const) {
    await signIn(undefined, { aal });
    await page.goto("/");
    expect(claimsOf((await stored()).access_token).aal).toBe(aal);
  }
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  expect(await stored()).toBeNull();
});

test("signIn writes cookies that @supabase/ssr reads", async ({
  context,
  sandbox,
  signIn,
}) => {
  const { createServerClient } = await import("@supabase/ssr");
  const { default: transport } = await import("ws");
  await signIn(
    await sandbox.createUser({ userMetadata: { bio: "x".repeat(5000) } }),
    { storage: "cookies" },
  );
  const user = await sandbox.createUser({
    userMetadata: { bio: "é".repeat(600) },
  });
  await signIn(user, { storage: "cookies" });
  const client = createServerClient(sandbox.apiUrl, sandbox.anonKey, {
    cookies: { getAll: () => context.cookies(), setAll: () => {} },
    realtime: { transport },
  });
  expect((await context.cookies()).length).toBeGreaterThan(1);
  expect((await client.auth.getUser()).data.user?.id).toBe(user.id);
});

test("the pages' clocks move with the sandbox's", async ({
  page,
  browser,
  sandbox,
}) => {
  const year = (one: Page) => one.evaluate(() => new Date().getUTCFullYear());
  await sandbox.setClock("2030-12-01T00:00:00Z");
  await page.goto("/");
  await page.evaluate(
    () => void setTimeout(() => (document.title = "fired"), 3_600_000),
  );
  await sandbox.advanceClock(60 * 24 * 3600);
  await expect(page).toHaveTitle("fired");
  const later = await browser.newPage();
  await later.goto("/");
  expect([await year(page), await year(later)]).toEqual([2031, 2031]);
  await later.close();
});

test("a page on another origin sees each fault once", async ({
  page,
  sandbox,
  emulator,
}) => {
  await page.goto(emulator.apiUrl.replace("127.0.0.1", "localhost"));
  const call = () =>
    page.evaluate(
      (url) =>
        fetch(url, { headers: { apikey: "any" } }).then(
          ({ status }) => status,
          () => "failed",
        ),
      `${emulator.apiUrl}/rest/v1/notes`,
    );
  await sandbox.fault({ path: "/rest", status: 503, times: 1 });
  await sandbox.fault({ path: "/rest", drop: true, times: 1 });
  expect([await call(), await call(), await call()]).toEqual([
    503,
    "failed",
    200,
  ]);
});

test.describe("a failing test", () => {
  const watched = test.extend({
    // The sandbox depends on this option, so this runs after its teardown.
    sandboxFrom: async ({}, use, testInfo) => {
      await use(undefined);
      const log = testInfo.attachments.find(
        ({ name }) => name === "emulator requests",
      );
      // Without the log, the expected failure turns into a real one.
      if (!log?.body?.includes("404 GET /rest/v1/nowhere"))
        testInfo.expectedStatus = "passed";
    },
  });

  watched.fail("gets the request log attached", async ({ request }) => {
    expect((await request.get("/rest/v1/nowhere")).ok()).toBe(true);
  });
});

test("the test's own requests reach its sandbox, and the emulator's clients the main database", async ({
  sandbox,
  emulator,
}) => {
  await sandbox.sql("insert into notes values ('mine')");
  const answer = await fetch(`${emulator.apiUrl}/rest/v1/notes`);
  expect(await answer.json()).toEqual([{ body: "mine" }]);
  expect((await emulator.anon().from("notes").select()).data).toEqual([]);
});
