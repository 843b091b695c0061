import { confirm, expect, test } from "./fixtures.js";

test("the log follows requests and realtime events, and says why", async ({
  page,
  sandbox,
  open,
}) => {
  await open("log");
  const client = sandbox.anon();
  client.channel("feed").subscribe();
  await client.from("notes").insert({ body: "a" });
  const joined = page.getByRole("row", { name: /JOIN realtime:feed/ });
  await expect(joined).toBeVisible();
  await page.getByLabel("Problems only").check();
  await expect(joined).toBeHidden();
  await expect(
    page.getByRole("row", { name: /POST \/rest\/v1\/notes/ }),
  ).toContainText("no policy applies");
});

test("the clock moves and comes back", async ({ page, sandbox, open }) => {
  const hoursAhead = async () =>
    Math.abs(
      Math.round(((await sandbox.now()).getTime() - Date.now()) / 3_600_000),
    );
  await open("controls");
  await page.getByRole("button", { name: "+1 day" }).click();
  await expect.poll(hoursAhead).toBe(24);
  await page.getByLabel("New time").fill("2040-06-15T12:00");
  await page.getByRole("button", { name: "Set", exact: true }).click();
  await expect(page.getByRole("time")).toContainText("2040");
  await page.getByRole("button", { name: "Back to real time" }).click();
  await expect.poll(hoursAhead).toBe(0);
});

test("a fault is added and cleared", async ({ page, sandbox, open }) => {
  const read = () => sandbox.anon().from("notes").select();
  await open("controls");
  await page.getByLabel("Body").fill('{"message": "down"}');
  await page.getByRole("button", { name: "Add fault" }).click();
  await expect(page.getByRole("cell", { name: "until cleared" })).toBeVisible();
  expect(await read()).toMatchObject({
    status: 500,
    error: { message: "down" },
  });
  await page.getByRole("button", { name: "Clear faults" }).click();
  await expect(page.getByRole("table")).toBeHidden();
  expect((await read()).status).toBe(200);
});

test("a snapshot brings back what a reset discarded", async ({
  page,
  sandbox,
  open,
}) => {
  const bodies = () => sandbox.sql("select body from notes");
  await sandbox.sql("insert into notes (body) values ('kept')");
  await open("controls");
  await page.getByLabel("Snapshot name").fill("one-note");
  await page.getByRole("button", { name: "Save snapshot" }).click();
  await expect(page.getByRole("status")).toHaveText("Saved one-note.");
  await confirm(page, "Reset to seeds");
  await expect.poll(bodies).toEqual([]);
  await page.getByRole("button", { name: "Save snapshot" }).click();
  await expect(page.getByRole("dialog")).toContainText("Replace the snapshot");
  await page.getByRole("button", { name: "Cancel" }).click();
  await confirm(page, "Restore");
  await expect.poll(bodies).toEqual([{ body: "kept" }]);
  await confirm(page, "Delete");
  await expect(page.getByRole("group")).toBeHidden();
});
