import type { BrowserContext, Page } from "@playwright/test";
import { test as base, expect } from "supabase-emulator/playwright";

export { expect };

export const PASSWORD = "aangan-demo";

/** One white pixel. */
export const photo = {
  name: "मेरा घर #1.png",
  mimeType: "image/png",
  buffer: Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8/5+hHgAHggJ/PchI7wAAAABJRU5ErkJggg==",
    "base64",
  ),
};

type Who = string | { id: string };

type Fixtures = {
  /** Collects, for one more context, what would fail the test. */
  watch: (context: BrowserContext) => void;
  /** Opens a page as a user who has chosen a plan. A word such as "owner" names a demo login. */
  enter: (who: Who, path: string) => Promise<void>;
  /** The same in a second browser, beside the test's own. */
  enterElsewhere: (who: Who, path: string) => Promise<Page>;
  /** A new owner with one vacant flat, "Test Flat", that cost ₹50 lakh with stamp duty. */
  landlord: { id: string; email?: string; propertyId: string };
  /** That flat, let to Asha Rao from 40 days ago. Two rents of ₹30,000 are due. `path` is its page. */
  lease: { id: string; invite_code: string; path: string };
};

function account(who: Who) {
  return typeof who === "string" ? `${who}@example.com` : who;
}

function choosePlan(context: BrowserContext) {
  return context.addInitScript(() => {
    if (location.protocol === "http:")
      localStorage.setItem("selectedPlan", "free");
  });
}

export const test = base.extend<Fixtures>({
  watch: [
    async ({ context }, use) => {
      const faults: string[] = [];
      const checkUrl = (url: string) => {
        const { hostname } = new URL(url);
        if (!["", "127.0.0.1", "localhost"].includes(hostname))
          faults.push(`A request left the machine: ${url}`);
      };
      const watch = (target: BrowserContext) => {
        target.on("weberror", (error) =>
          faults.push(`Page error: ${error.error().stack}`),
        );
        target.on("request", (request) => checkUrl(request.url()));
        target.on("page", (page) =>
          page.on("websocket", (socket) => checkUrl(socket.url())),
        );
      };
      watch(context);
      await use(watch);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],

  enter: ({ page, context, signIn }, use) =>
    use(async (who, path) => {
      await signIn(account(who));
      await choosePlan(context);
      await page.goto(path);
    }),

  enterElsewhere: async ({ browser, baseURL, signIn, watch }, use) => {
    const context = await browser.newContext({ baseURL });
    watch(context);
    await use(async (who, path) => {
      await signIn(account(who), { context });
      await choosePlan(context);
      const page = await context.newPage();
      await page.goto(path);
      return page;
    });
    await context.close();
  },

  landlord: async ({ sandbox }, use) => {
    const user = await sandbox.createUser({
      password: PASSWORD,
      userMetadata: { full_name: "Test Landlord", user_type: "owner" },
    });
    const [{ id }] = await sandbox.sql<{ id: string }>(
      `insert into properties (owner_id, name, property_type, city, state, purchase_price, stamp_duty, current_value)
       values ($1, 'Test Flat', 'apartment', 'Pune', 'Maharashtra', 4700000, 300000, 6000000)
       returning id`,
      [user.id],
    );
    await use({ ...user, propertyId: id });
  },

  lease: async ({ sandbox, landlord }, use) => {
    const [lease] = await sandbox.sql<{ id: string; invite_code: string }>(
      `insert into leases (property_id, tenant_name, starts_on, ends_on, monthly_rent, deposit)
       values ($1, 'Asha Rao', today() - 40, today() + 200, 30000, 60000) returning *`,
      [landlord.propertyId],
    );
    await use({ ...lease, path: `/tenant-management?lease=${lease.id}` });
  },
});
