import { expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import { ada, bob, hearNotes, project } from "./notes.js";

inEachGeneration(testOn(project), (test) => {
  test("a user signs up, refreshes and signs out", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    const login = { email: "new@example.com", password: "new-password" };
    expect((await auth.signUp(login)).error).toBeNull();
    expect((await auth.refreshSession()).error).toBeNull();
    expect((await auth.getUser()).data.user?.email).toBe(login.email);
    await auth.signOut();
    expect((await auth.getUser()).data.user).toBeNull();
    expect((await auth.signInWithPassword(login)).error).toBeNull();
  });

  test("one user cannot see or change another's rows", async ({ sandbox }) => {
    const [mine, theirs] = [sandbox.anon(), sandbox.anon()];
    await mine.auth.signInWithPassword(ada);
    await theirs.auth.signInWithPassword(bob);
    await theirs.from("notes").insert({ body: "bob's" });
    await theirs.from("notes").update({ body: "taken" }).eq("body", "seeded");
    await theirs.from("notes").delete().eq("id", 1);
    const read = async (client) =>
      (await client.from("notes").select("body")).data;
    expect(await read(mine)).toEqual([{ body: "seeded" }]);
    expect(await read(theirs)).toEqual([{ body: "bob's" }]);
    expect(await read(sandbox.anon())).toEqual([]);
  });

  test("one user cannot see or remove another's files", async ({ sandbox }) => {
    const owner = await sandbox.createUser();
    const mine = (await sandbox.as(owner)).storage.from("files");
    const theirs = (await sandbox.as(bob.email)).storage.from("files");
    const path = `${owner.id}/a.txt`;
    expect((await mine.upload(path, "private")).error).toBeNull();
    expect((await theirs.download(path)).data).toBeNull();
    expect((await theirs.list(owner.id)).data).toEqual([]);
    expect((await theirs.remove([path])).data).toEqual([]);
    expect(await (await mine.download(path)).data?.text()).toBe("private");
    expect((await mine.remove([path])).data).toHaveLength(1);
  });

  test("one user does not hear another's changes", async ({ sandbox }) => {
    const clients = [await sandbox.as(ada.email), await sandbox.as(bob.email)];
    const heard = await Promise.all(clients.map(hearNotes));
    await clients[0].from("notes").insert({ body: "a1" });
    await clients[1].from("notes").insert({ body: "b1" });
    await clients[0].from("notes").insert({ body: "a2" });
    await expect.poll(() => heard).toEqual([["a1", "a2"], ["b1"]]);
  });
});
