import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";
import { button, field, link, panel, stat } from "./locators";
import { expectLive, signInByForm, signOut, submit } from "./steps";

/** Stops the page's clock, so that only `runFor` moves its timers. */
async function pauseClock(page: Page) {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 1000);
}

test("a gateway error at sign-in can be retried with what was typed", async ({
  page,
  sandbox,
}) => {
  await page.goto("/signin");
  for (const status of [502, 503, 504]) {
    await sandbox.fault({ path: "/auth/v1/token", status, times: 1 });
    const answered = page.waitForResponse(
      (response) => response.status() === status,
    );
    await signInByForm(page, "owner@example.com");
    await answered;
    await expect(page.getByRole("alert")).toContainText("Please try again.");
  }
  await button(page, "Sign In").click();
  await expect(page).toHaveURL("/billing");
});

test("a sign-in answered with no session is an error", async ({
  page,
  sandbox,
}) => {
  await sandbox.fault({ path: "/auth/v1/token", status: 200, body: {} });
  await page.goto("/signin");
  await signInByForm(page, "owner@example.com");
  await expect(page.getByRole("alert")).toHaveText(
    "Auth session or user missing",
  );
});

for (const [status, logged] of [
  [401, false],
  [403, false],
  [404, false],
  [500, true],
] as const) {
  test(`a sign-out answered ${status} still ends the session, ${logged ? "and is logged" : "in silence"}`, async ({
    page,
    enter,
    sandbox,
  }) => {
    const logs: string[] = [];
    page.on("console", (message) => logs.push(message.text()));
    await sandbox.fault({ path: "/auth/v1/logout", status });
    await enter("tenant", "/terms");
    const answered = page.waitForResponse("**/auth/v1/logout*");
    await signOut(page);
    await (await answered).finished();
    await expect(page.getByRole("figure")).toHaveCount(3);
    await expect
      .poll(() => logs.some((text) => text.startsWith("Error signing out")))
      .toBe(logged);
    await expect(page.getByRole("alert")).toBeHidden();
  });
}

test("the token is looked at every 30 seconds, and refreshed once three whole ticks are left", async ({
  page,
  signIn,
}) => {
  const { expires_at } = await signIn("tenant@example.com");
  const start = (expires_at - 175) * 1000;
  await page.clock.install({ time: start - 60_000 });
  await page.clock.pauseAt(start);
  await page.addInitScript(() => {
    const { fetch } = window;
    window.refreshedAt = [];
    window.fetch = (url, init) => {
      if (String(url).includes("grant_type=refresh_token"))
        window.refreshedAt.push(Date.now());
      return fetch(url, init);
    };
  });
  // The menu is asked for once the session is known, and the ticks have begun.
  const signedIn = page.waitForRequest("**/assets/account-menu-*.js");
  await page.goto("/terms");
  await signedIn;

  // The ticks find 175, 145 and then 115 seconds left.
  for (let second = 0; second < 60; second++) await page.clock.runFor(1000);
  await expect
    .poll(() => page.evaluate(() => window.refreshedAt))
    .toEqual([start + 60_000]);
});

test("a failed refresh is retried after 200 ms, then twice as long each time, until it succeeds", async ({
  page,
  enter,
  sandbox,
}) => {
  const answers: number[] = [];
  page.on("response", (response) => {
    if (response.url().includes("grant_type=refresh_token"))
      answers.push(response.status());
  });
  await page.clock.install();
  await page.addInitScript(() => {
    const { setTimeout } = window;
    window.delays = [];
    window.setTimeout = (callback, delay, ...rest) => {
      window.delays.push(delay);
      return setTimeout(callback, delay, ...rest);
    };
  });
  await enter("tenant", "/terms");
  await expect(button(page, "Account menu")).toBeVisible();
  await sandbox.fault({ path: "/auth/v1/token", status: 502, times: 3 });
  await sandbox.advanceClock(3530);
  await expect
    .poll(() =>
      page.evaluate(() =>
        window.delays.filter((delay) => [200, 400, 800].includes(delay)),
      ),
    )
    .toEqual([200, 400, 800]);
  await expect.poll(() => answers).toEqual([502, 502, 502, 200]);
  await expect(button(page, "Account menu")).toBeVisible();
});

test("a page that cannot load says why, and loads on a second try", async ({
  page,
  enter,
  sandbox,
}) => {
  await sandbox.fault({
    path: "/rest/v1/documents",
    status: 401,
    body: { code: "PGRST303", message: "JWT has expired" },
  });
  await enter("owner", "/documents");
  await expect(page.getByRole("alert")).toContainText(
    "Your session has expired.",
  );
  await sandbox.clearFaults();
  await button(page, "Try again").click();
  await expect(page.getByText("Khata certificate")).toBeVisible();
});

test("a failed save keeps what was typed", async ({ page, enter, sandbox }) => {
  await enter("agent", "/new-deal");
  await sandbox.fault({ path: "/rest/v1/deals", method: "POST", drop: true });
  await submit(
    page,
    { Title: "Worli penthouse", "Client's name": "Asha", Value: "9 Cr" },
    "Save deal",
  );
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await expect(field(page, "Value")).toHaveValue("9 Cr");
  await sandbox.clearFaults();
  await button(page, "Save deal").click();
  await expect(panel(page, "Lead")).toContainText("Worli penthouse");
});

test("the realtime heartbeat is every 30 seconds", async ({ page, enter }) => {
  await page.addInitScript(() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
      if (String(data).includes('"heartbeat"'))
        sessionStorage.heartbeatAt ??=
          Date.now() - Number(sessionStorage.openedAt);
      sessionStorage.openedAt ??= Date.now();
      send.call(this, data);
    };
  });
  await page.clock.install();
  await enter("tenant", "/documents");
  await expectLive(page);
  await pauseClock(page);
  await page.clock.runFor(31_000);
  const delay = await page.evaluate(() => Number(sessionStorage.heartbeatAt));
  expect(Math.round(delay / 5000) * 5).toBe(30);
});

test("a dropped socket pauses updates, then reconnects and catches up", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await page.clock.install();
  await enter(landlord, "/dashboard");
  await expectLive(page);
  await expect(stat(page, "Value")).toHaveText("₹60 L");
  await pauseClock(page);
  await sandbox.disconnectRealtime();
  await expect(page.getByText("Updates paused")).toBeVisible();
  await sandbox.sql(
    "update properties set current_value = 7000000 where id = $1",
    [landlord.propertyId],
  );
  await page.clock.resume();
  await expectLive(page);
  await expect(stat(page, "Value")).toHaveText("₹70 L");
});

test("a socket that keeps closing is retried after 1, 2, 5, 10 and 10 seconds", async ({
  page,
  enter,
  sandbox,
}) => {
  await page.clock.install();
  await page.addInitScript(() => {
    window.openedAt = [];
    window.WebSocket = class extends WebSocket {
      constructor(...args) {
        super(...args);
        window.openedAt.push(Date.now());
        window.socketClosed = new Promise((resolve) =>
          this.addEventListener("close", () => resolve()),
        );
      }
    };
  });
  await enter("tenant", "/documents");
  await expectLive(page);
  await pauseClock(page);
  await sandbox.fault({ path: "/realtime/v1/websocket", status: 503 });
  await sandbox.disconnectRealtime();

  for (const seconds of [1, 2, 5, 10, 10]) {
    const closedAt = await page.evaluate(() =>
      window.socketClosed.then(() => Date.now()),
    );
    await page.clock.runFor(seconds * 1000 + 100);
    const delay =
      (await page.evaluate(() => window.openedAt.at(-1))) - closedAt;
    expect(Math.round(delay / 1000)).toBe(seconds);
  }
});

for (const join of ["mismatch", "timeout"] as const) {
  test(`a channel join that ends in a ${join} pauses updates, and pages still work`, async ({
    page,
    enter,
    sandbox,
  }) => {
    await sandbox.fault({ path: "/realtime/v1", join });
    await page.clock.install();
    await enter("tenant", "/documents");
    await expect(page.getByText("No documents yet")).toBeVisible();
    if (join === "timeout") await page.clock.runFor(10_000);
    await expect(page.getByText("Updates paused")).toBeVisible();
    await link(page, "Maintenance").click();
    await expect(page.getByText("Kitchen tap is leaking")).toBeVisible();
  });
}
