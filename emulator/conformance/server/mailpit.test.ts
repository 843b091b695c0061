import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import { ada, bob, project } from "./notes.js";

const test = testOn(project).extend<{
  mailpit: (path: string, init?: RequestInit) => Promise<Response>;
}>({
  mailpit: async ({ sandbox }, use) => {
    await sandbox.anon().auth.signInWithOtp(ada);
    await sandbox.anon().auth.signInWithOtp({ phone: "919812345678" });
    await sandbox.anon().auth.resetPasswordForEmail(bob.email);
    const url = `${sandbox.status.mail_url}/sandbox/${sandbox.id}`;
    await use((path, init) => fetch(url + path, init));
  },
});

test("lists mail, newest first and by page", async ({ mailpit }) => {
  expect(
    await (await mailpit("/api/v1/messages?start=1&limit=1")).json(),
  ).toMatchObject({
    total: 2,
    unread: 2,
    count: 1,
    messages: [
      {
        To: [{ Address: ada.email }],
        From: { Name: "Admin", Address: "admin@email.com" },
      },
    ],
  });
});

for (const [query, count] of [
  ["to:ada", 1],
  ["-to:ada from:admin", 1],
  ['subject:"Reset Your"', 1],
  ["example.com is:unread", 2],
  ["after:2999-01-01", 0],
  ["nowhere", 0],
] as const) {
  test(`searches for ${query}`, async ({ mailpit }) => {
    const answer = await mailpit(
      `/api/v1/search?query=${encodeURIComponent(query)}`,
    );
    expect(await answer.json()).toMatchObject({
      total: 2,
      messages_count: count,
    });
  });
}

test("gives a mail's body, and marks it read", async ({ mailpit }) => {
  const mail = await (
    await mailpit("/api/v1/message/latest?query=to:ada")
  ).json();
  expect(mail.HTML).toContain("type=magiclink");
  expect(await (await mailpit(`/view/${mail.ID}.html`)).text()).toBe(mail.HTML);
  expect(
    await (await mailpit(`/api/v1/message/${mail.ID}/raw`)).text(),
  ).toContain(`To: ${ada.email}`);
  expect((await (await mailpit("/api/v1/messages")).json()).unread).toBe(1);
  expect((await mailpit("/api/v1/message/none")).status).toBe(404);
});

test("deletes matches, then all mail, and no SMS", async ({
  mailpit,
  sandbox,
}) => {
  const method = "DELETE";
  expect(
    await (await mailpit("/api/v1/search?query=to:ada", { method })).text(),
  ).toBe("ok");
  expect(await sandbox.inbox()).toHaveLength(2);
  await mailpit("/api/v1/messages", { method });
  expect(await sandbox.inbox()).toMatchObject([{ channel: "sms" }]);
});
