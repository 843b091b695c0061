import { expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import { connect } from "../wire/client.js";
import { join, project, received, watch } from "./listeners.js";

const base = testOn(project);

inEachGeneration(base, (test) => {
  test("each user hears only of their own rows, but of every delete", async ({
    sandbox,
  }) => {
    const [asha, ravi] = [
      await sandbox.createUser(),
      await sandbox.createUser(),
    ];
    const [ashaClient, raviClient] = [
      await sandbox.as(asha),
      await sandbox.as(ravi),
    ];
    const own = await watch(ashaClient, { table: "notes" });
    const other = await watch(raviClient, { table: "notes" });
    const signedOut = await watch(sandbox.anon(), { table: "notes" });

    await ashaClient.from("notes").insert({ body: "a", tags: ["x"] });
    await ashaClient.from("notes").update({ body: "b" }).eq("id", 1);
    await ashaClient.from("notes").delete().eq("id", 1);

    expect(await received(own.changes, 3)).toMatchObject([
      {
        eventType: "INSERT",
        schema: "public",
        table: "notes",
        errors: null,
        new: { id: 1, owner: asha.id, body: "a", tags: ["x"] },
      },
      { eventType: "UPDATE", new: { body: "b" }, old: { id: 1 } },
      { eventType: "DELETE" },
    ]);
    expect(own.changes[0]?.commit_timestamp).toMatch(
      /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/,
    );
    for (const { changes } of [other, signedOut]) {
      expect(
        (await received(changes, 1)).map(({ eventType, old }) => [
          eventType,
          old,
        ]),
      ).toEqual([["DELETE", { id: 1 }]]);
    }
  });

  test("several bindings on a channel each get their own events", async ({
    sandbox,
  }) => {
    const heard: string[] = [];
    const channel = sandbox
      .anon()
      .channel("both")
      .on(
        "postgres_changes",
        { event: "INSERT", schema: "public", table: "lists" },
        () => heard.push("insert"),
      )
      .on("postgres_changes", { event: "*", schema: "public" }, ({ table }) =>
        heard.push(table),
      );
    await join(channel);
    await sandbox.sql(
      "insert into lists values (1); insert into items values (1, 1); update lists set title = 'a'",
    );
    expect(await received(heard, 4)).toEqual([
      "insert",
      "lists",
      "items",
      "lists",
    ]);
  });

  test("a table outside the publication joins, then says so, and so does the log", async ({
    sandbox,
  }) => {
    const { system } = await watch(sandbox.anon(), { table: "unpublished" });
    expect(await received(system, 1)).toMatchObject([
      {
        extension: "postgres_changes",
        status: "error",
        message: expect.stringMatching(
          /^Unable to subscribe to changes with given parameters/,
        ),
      },
    ]);
    const log = await sandbox.control("GET", "/requests?events=true");
    expect(JSON.stringify(log)).toContain(
      "alter publication supabase_realtime add table public.unpublished",
    );
  });

  test("a new token changes what a channel sees", async ({ sandbox }) => {
    const user = await sandbox.createUser();
    const client = sandbox.anon();
    const { changes, system } = await watch(client, { table: "notes" });
    await sandbox.sql("insert into notes (owner, body) values ($1, 'before')", [
      user.id,
    ]);
    await client.auth.setSession(await sandbox.session(user));
    await client.realtime.setAuth();
    await received(system, 2);
    await sandbox.sql("insert into notes (owner, body) values ($1, 'after')", [
      user.id,
    ]);
    expect(await received(changes, 1)).toMatchObject([
      { new: { body: "after" } },
    ]);
  });

  test("an expired token closes its channel", async ({ sandbox }) => {
    const { system, channel } = await watch(
      await sandbox.as(await sandbox.createUser()),
      { table: "notes" },
    );
    await sandbox.advanceClock(3700);
    expect((await received(system, 2))[1]).toMatchObject({
      status: "error",
      message: expect.stringMatching(/^Token has expired \d+ seconds ago$/),
    });
    await expect.poll(() => channel.state).toBe("closed");
  });
});

base.for([
  ["id=eq.2", [2]],
  ["id=neq.2", [1, 3]],
  ["id=gt.1,id=lte.2", [2]],
  ['name=in.(tea,"a,b")', [1, 2]],
  ["name=not.eq.tea", [2]],
  ["name=ilike.T%", [1]],
  ["name=match.^a", [2]],
  ["name=is.null", [3]],
  ["done=not.is.true", [2, 3]],
  ["name=isdistinct.tea", [2, 3]],
] as const)("the filter %s", async ([filter, ids], { sandbox }) => {
  const heard: unknown[] = [];
  const channel = sandbox
    .anon()
    .channel("filtered")
    .on(
      "postgres_changes",
      { event: "INSERT", schema: "public", table: "items", filter },
      (change) => heard.push(change.new.id),
    )
    .on(
      "postgres_changes",
      { event: "INSERT", schema: "public", table: "lists" },
      () => heard.push("end"),
    );
  await join(channel);
  await sandbox.sql(
    "insert into items values (1, null, 'tea', true), (2, null, 'a,b', false), (3, null, null, null); insert into lists values (1)",
  );
  expect(await received(heard, ids.length + 1)).toEqual([...ids, "end"]);
});

base.for([
  ["items", "id=foo.1", 'Error parsing `filter` params: ["foo", "1"]'],
  ["items", "id=eq.x", "invalid input syntax for type integer"],
  ["items", "id=like.1%", "requires a text-compatible column type"],
  ["staff", "salary=gt.5", "invalid column for filter salary"],
])(
  "a filter on %s of %s is refused",
  async ([table, filter, message], { sandbox }) => {
    const { system } = await watch(sandbox.anon(), { table, filter });
    expect(await received(system, 1)).toMatchObject([
      { status: "error", message: expect.stringContaining(message ?? "") },
    ]);
  },
);

base(
  "changes come only after commit, in its order, cascades included",
  async ({ sandbox }) => {
    const { changes } = await watch(sandbox.anon(), {});
    const connection = await connect(sandbox.dbUrl);
    await connection.query("begin; insert into lists values (9); rollback");
    await connection.query(
      "begin; insert into lists values (1); savepoint s; insert into lists values (8); rollback to s",
    );
    await connection.query("insert into items values (2, 1)");
    expect(changes).toEqual([]);
    await connection.query("commit; delete from lists");
    expect(
      (await received(changes, 4)).map(
        ({ eventType, table }) => `${eventType} ${table}`,
      ),
    ).toEqual(["INSERT lists", "INSERT items", "DELETE lists", "DELETE items"]);
  },
);

base(
  "row security judges a row as its transaction left it",
  async ({ sandbox }) => {
    const user = await sandbox.createUser();
    const { changes } = await watch(await sandbox.as(user), {
      table: "notes",
      event: "INSERT",
    });
    await sandbox.sql(
      `insert into notes (owner, body) values ('${user.id}', 'given away'); update notes set owner = null`,
    );
    await sandbox.sql("insert into notes (owner, body) values ($1, 'kept')", [
      user.id,
    ]);
    expect(await received(changes, 1)).toMatchObject([
      { new: { body: "kept" } },
    ]);
  },
);

base(
  "replica identity full gives old values, but not of a guarded delete",
  async ({ sandbox }) => {
    await sandbox.sql(`
    alter table notes replica identity full; alter table lists replica identity full;
    insert into notes (body) values ('old'); insert into lists values (1, 'old')`);
    const { changes } = await watch(sandbox.admin(), {});
    await sandbox.sql("update notes set body = 'new'; delete from lists");
    await sandbox.sql("delete from notes");
    expect((await received(changes, 3)).map(({ old }) => old)).toEqual([
      { id: 1, owner: null, body: "old", tags: null },
      { id: 1, title: "old" },
      { id: 1 },
    ]);
  },
);

base(
  "a record has only the columns that the role may read and the binding selects",
  async ({ sandbox }) => {
    const limited = await watch(sandbox.anon(), { table: "staff" });
    const selected = await watch(sandbox.admin(), {
      table: "staff",
      select: ["salary"],
    });
    await sandbox.sql("insert into staff values (1, 'Asha', 9)");
    expect((await received(limited.changes, 1))[0]?.new).toEqual({
      id: 1,
      name: "Asha",
    });
    expect((await received(selected.changes, 1))[0]?.new).toEqual({
      id: 1,
      salary: 9,
    });
  },
);

base(
  "a table without a key, and a record too large, give errors",
  async ({ sandbox }) => {
    const { changes } = await watch(sandbox.anon(), {});
    await sandbox.sql(
      "insert into unkeyed values ('a'); insert into items (id, name) values (1, repeat('x', 2000000))",
    );
    expect(
      (await received(changes, 2)).map((change) => [change.errors, change.new]),
    ).toEqual([
      [["Error 400: Bad Request, no primary key"], {}],
      [["Error 413: Payload Too Large"], { id: 1, list_id: null, done: null }],
    ]);
  },
);

base(
  "a subscription outlives the rebuilding of its table",
  async ({ sandbox }) => {
    const { changes } = await watch(sandbox.anon(), {
      table: "items",
      filter: "name=eq.tea",
    });
    await sandbox.sql(`
    drop table items;
    create table items (name text, id int primary key);
    alter publication supabase_realtime add table items;
    insert into items values ('oil', 1), ('tea', 2)`);
    expect(await received(changes, 1)).toMatchObject([{ new: { id: 2 } }]);
  },
);

base(
  "a join that waits for its subscription fails if the table is outside the publication",
  async ({ sandbox }) => {
    const client = sandbox.anon();
    const joinTo = (table: string) =>
      join(
        client
          .channel(table, {
            config: { postgres_changes_options: { wait: true } },
          })
          .on(
            "postgres_changes",
            { event: "*", schema: "public", table },
            () => {},
          ),
      );
    await joinTo("notes");
    await expect(joinTo("unpublished")).rejects.toThrow(
      "RealtimeDisabledForConfiguration: Unable to subscribe to changes",
    );
  },
);
