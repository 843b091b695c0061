require("./notes.cjs")(globalThis);

test("the global sandbox is the one that requests reach", async () => {
  await sandbox.sql("insert into notes values ('mine')");
  const answer = await fetch(`${process.env.EMULATOR_URL}/rest/v1/notes`);
  expect(await answer.json()).toContainEqual({ body: "mine" });
});
