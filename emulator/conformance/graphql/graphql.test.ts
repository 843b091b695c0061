import { describe, expect } from "vitest";
import { Workspace } from "../harness/index.js";
import { connect, value } from "../wire/client.js";
import { ask, edges, failed, test, token } from "./library.js";

const ids = (...all: number[]) => edges(...all.map((id) => ({ id })));

describe("reading", () => {
  test("each type has its form", async ({ emulator }) => {
    const query = `{ bookByPk(id: 1) {
      __typename nodeId name: title price sold binding tags details initial
      author { birthday } jacket { colour } shout
    } }`;
    expect((await ask(emulator, query)).data?.bookByPk).toEqual({
      __typename: "Book",
      nodeId: token('["public", "book", 1]'),
      name: "Monsoon",
      price: "12.50",
      sold: "9007199254740993",
      binding: "HARD",
      tags: ["rain", "india"],
      details: '{"a": 1}',
      initial: "M",
      author: { birthday: "1970-01-02" },
      jacket: { colour: "blue" },
      shout: "MONSOON",
    });
  });

  test.for<[string, number[]]>([
    ["first: 9", [1, 2, 3, 4]],
    ["last: 2", [4, 5]],
    ["first: 2, offset: 1", [2, 3]],
    ["orderBy: [{pages: DescNullsLast}, {title: AscNullsLast}]", [3, 1, 2, 5]],
    ["orderBy: {pages: AscNullsFirst}", [4, 5, 2, 1]],
    ["filter: {pages: {gt: 80, lte: 120}}", [2]],
    ["filter: {pages: {gte: 120, lt: 300}}", [2]],
    ["filter: {pages: {neq: 300}}", [2, 5]],
    ["filter: {pages: {is: NULL}}", [4]],
    ["filter: {pages: {eq: null}}", []],
    ["filter: {pages: {eq: $absent}, id: {in: [2, 5]}}", [2, 5]],
    ['filter: {sold: {eq: "9007199254740993"}}', [1]],
    ["filter: {binding: {in: [HARD]}}", [1]],
    ['filter: {title: {startsWith: "M", like: "%o"}}', [2]],
    ['filter: {title: {ilike: "m%"}}', [1, 2]],
    ['filter: {title: {regex: "^[De]"}}', [3]],
    ['filter: {title: {iregex: "^[De]"}}', [3, 4]],
    [`filter: {title: {eq: "' or true --"}}`, []],
    ['filter: {tags: {contains: "india"}}', [1, 2]],
    ['filter: {tags: {containedBy: ["rain"]}}', [3, 5]],
    ['filter: {tags: {overlaps: ["rain", "x"]}}', [1, 5]],
    ["filter: {or: [{id: {eq: 1}}, {pages: {lt: 100}}]}", [1, 5]],
    ["filter: {and: [{id: {gt: 1}}, {not: {authorId: {eq: 2}}}]}", [2]],
    [`filter: {nodeId: {eq: "${token('["public", "book", 3]')}"}}`, [3]],
  ])("a collection with %s", async ([args, expected], { emulator }) => {
    const query = `{ bookCollection(${args}) { edges { node { id } } } }`;
    expect(await ask(emulator, query)).toEqual({
      data: { bookCollection: ids(...expected) },
    });
  });

  test.for([
    ["first: 2, after", "endCursor", "hasNextPage", "hasPreviousPage"],
    ["last: 2, before", "startCursor", "hasPreviousPage", "hasNextPage"],
  ])("pages with %s", async ([args, edge, ahead, behind], { emulator }) => {
    const query = `query ($at: Cursor) {
      page: bookCollection(${args}: $at, orderBy: {authorId: DescNullsLast}) {
        totalCount
        edges { cursor node { id } }
        pageInfo { at: ${edge} ahead: ${ahead} behind: ${behind} }
      }
    }`;
    interface Page {
      totalCount: number;
      edges: { cursor: string; node: { id: number } }[];
      pageInfo: { at: string; ahead: boolean; behind: boolean };
    }
    const pages: Page[] = [];
    do {
      const variables = { at: pages.at(-1)?.pageInfo.at };
      const { data } = await ask<{ page: Page }>(emulator, query, {
        variables,
      });
      pages.push(data!.page);
    } while (pages.at(-1)!.pageInfo.ahead);
    expect(pages.map((it) => it.edges.map(({ node }) => node.id))).toEqual(
      edge === "endCursor" ? [[3, 4], [5, 1], [2]] : [[1, 2], [4, 5], [3]],
    );
    expect(pages.map((it) => it.pageInfo.behind)).toEqual([false, true, true]);
    expect(pages.map((it) => it.totalCount)).toEqual([5, 5, 5]);
    expect(pages.flatMap((it) => it.edges)).toContainEqual({
      cursor: token("[2, 3]"),
      node: { id: 3 },
    });
  });

  test.for<[string, unknown]>([
    [
      "authorCollection { edges { node { bookCollection(last: 1) { edges { node { id } } } } } }",
      edges({ bookCollection: ids(2) }, { bookCollection: ids(5) }),
    ],
    [
      "tomeCollection { edges { node { author { id } } } }",
      edges({ author: { id: 1 } }, { author: { id: 2 } }),
    ],
    ["bookByPk(id: 2) { jacket { colour } }", { jacket: null }],
    ["bookByPk(id: 9) { id }", null],
    [
      "bookByPk(id: 3) { siblings { edges { node { id } } } }",
      { siblings: ids(4, 5) },
    ],
    [
      `node(nodeId: "${token('["public", "author", 2]')}") { ... on Author { fullName } ... on Book { title } }`,
      { fullName: "Bala" },
    ],
    [
      "bookCollection(first: 1, filter: {authorId: {eq: 1}}) { aggregate { count sum { pages } avg { price } min { title } max { title } } }",
      {
        aggregate: {
          count: 2,
          sum: { pages: 420 },
          avg: { price: 10.25 },
          min: { title: "Mango" },
          max: { title: "Monsoon" },
        },
      },
    ],
    [
      "bookCollection(first: 0) { pageInfo { endCursor hasNextPage } }",
      { pageInfo: { endCursor: null, hasNextPage: true } },
    ],
    ["addUp(firstTerm: 1)", "11"],
    ["addUp(firstTerm: 1, secondTerm: 2)", "3"],
    ['bookTitled(wanted: "Delta") { id }', { id: 3 }],
    ['bookTitled(wanted: "None") { id }', null],
    ['booksTagged(anyOf: ["rain"], last: 1) { edges { node { id } } }', ids(5)],
    ["__typename", "Query"],
  ])("%s", async ([field, it], { emulator }) => {
    expect(await ask(emulator, `{ it: ${field} }`)).toEqual({ data: { it } });
  });

  test("operations, variables and fragments", async ({ emulator }) => {
    const query = `
      query Other { __typename }
      query Wanted($id: Int = 2, $brief: Boolean) {
        bookByPk(id: $id) { ...Parts author { id } pages @skip(if: $brief) }
      }
      fragment Parts on Book { author { fullName } id @include(if: $brief) }`;
    const options = { operationName: "Wanted", variables: { brief: true } };
    expect((await ask(emulator, query, options)).data).toEqual({
      bookByPk: { id: 2, author: { id: 1, fullName: "Asha" } },
    });
  });

  test("a refused field leaves the others", async ({ emulator }) => {
    expect(await ask(emulator, "{ nothing addUp(firstTerm: 0) }")).toEqual({
      data: { addUp: "10" },
      errors: [{ message: 'Unknown field "nothing" on type Query' }],
    });
  });
});

describe("writing", () => {
  test("insert, update, delete and call", async ({ sandbox, emulator }) => {
    const query = `mutation ($absent: String) {
      added: insertIntoBookCollection(objects: [
        {authorId: 1, title: "G", binding: HARD, details: "[1]"}
        {authorId: 2, title: "H", pages: null, tags: ["a"]}
      ]) { affectedCount records { id pages binding author { id } } }
      changed: updateBookCollection(
        set: {price: "1.005", title: $absent}, filter: {id: {gt: 5}}, atMost: 2
      ) { records { title price } }
      gone: deleteFromBookCollection(filter: {id: {eq: 7}}) { records { tags } }
      deleteFromCoverCollection { affectedCount }
      reprint(book: 6)
    }`;
    expect((await ask(sandbox, query)).data).toEqual({
      added: {
        affectedCount: 2,
        records: [
          { id: 6, pages: 100, binding: "HARD", author: { id: 1 } },
          { id: 7, pages: null, binding: null, author: { id: 2 } },
        ],
      },
      changed: {
        records: [
          { title: "G", price: "1.01" },
          { title: "H", price: "1.01" },
        ],
      },
      gone: { records: [{ tags: ["a"] }] },
      deleteFromCoverCollection: { affectedCount: 1 },
      reprint: 101,
    });
    const added = "select details, binding from book where id > 5";
    expect(await sandbox.sql(added)).toEqual([
      { details: [1], binding: "hard-back" },
    ]);
    expect(await emulator.sql(added)).toEqual([]);
  });

  const insert = (objects: string) =>
    `insertIntoBookCollection(objects: ${objects}) { affectedCount }`;

  test.for([
    [
      "deleteFromBookCollection { affectedCount }",
      "delete impacts too many records",
    ],
    [
      "updateBookCollection(set: {pages: 1}, atMost: 4) { affectedCount }",
      "update impacts too many records",
    ],
    [
      "updateBookCollection(set: {}) { affectedCount }",
      "At least one mapping must be provided to set argument",
    ],
    [insert("[]"), "At least one record must be provided to objects"],
    [
      insert('[{id: 9, initial: "x"}]'),
      'Input for type BookInsertInput contains extra keys ["id", "initial"]',
    ],
    [
      insert('[{authorId: 1, title: ""}]'),
      'new row for relation "book" violates check constraint "book_title_check"',
    ],
    [
      'insertIntoAuthorCollection(objects: {fullName: "Thirteen long"}) { affectedCount }',
      "Invalid input for String type. Maximum character length 12",
    ],
    ["nothing", 'Unknown field "nothing" on type Mutation'],
  ])("%s undoes the request", async ([field, message], { sandbox }) => {
    const query = `mutation { reprint(book: 1) ${field} }`;
    expect(await ask(sandbox, query)).toEqual(failed(message));
    const sum = "select sum(pages)::int from book";
    expect(await sandbox.sql(sum)).toEqual([{ sum: 800 }]);
  });
});

describe("access", () => {
  test("a role has the fields that it is granted", async ({ emulator }) => {
    const asAnon = (query: string) =>
      ask(emulator, query, { token: emulator.anonKey });
    const secret = "{ authorByPk(id: 1) { secret } }";
    expect((await ask(emulator, secret)).data).toEqual({
      authorByPk: { secret: "x" },
    });
    expect(await asAnon(secret)).toEqual(
      failed('Unknown field "secret" on type Author'),
    );
    expect(
      await asAnon("{ authorCollection { edges { node { id } } } }"),
    ).toEqual({ data: { authorCollection: ids(1, 2) } });
    for (const name of ["reprint", "deleteFromAuthorCollection"])
      expect(await asAnon(`mutation { ${name} }`)).toEqual(
        failed(`Unknown field "${name}" on type Mutation`),
      );
  });

  test("row security holds at every level", async ({ sandbox }) => {
    const signIn = async () => {
      const user = await sandbox.createUser();
      return { id: user.id, token: (await sandbox.session(user)).access_token };
    };
    const [first, second] = [await signIn(), await signIn()];
    const borrow = (reader: string) =>
      ask(
        sandbox,
        `mutation { insertIntoLoanCollection(objects: {bookId: 1, reader: "${reader}"}) { affectedCount } }`,
        { token: first.token },
      );
    expect((await borrow(first.id)).errors).toBeUndefined();
    expect(await borrow(second.id)).toEqual(
      failed('new row violates row-level security policy for table "loan"'),
    );
    const read = `{
      loanByPk(id: 1) { id }
      bookByPk(id: 1) { loanCollection { edges { node { id } } } }
    }`;
    expect((await ask(sandbox, read, { token: first.token })).data).toEqual({
      loanByPk: { id: 1 },
      bookByPk: { loanCollection: ids(1) },
    });
    expect((await ask(sandbox, read, { token: second.token })).data).toEqual({
      loanByPk: null,
      bookByPk: { loanCollection: ids() },
    });
    const remove = "mutation { deleteFromLoanCollection { affectedCount } }";
    expect((await ask(sandbox, remove, { token: second.token })).data).toEqual({
      deleteFromLoanCollection: { affectedCount: 0 },
    });
    await expect(ask(sandbox, read, { token: "a.b.c" })).rejects.toThrow(
      "PGRST301",
    );
  });
});

describe("introspection", () => {
  test("describes types and arguments", async ({ emulator }) => {
    const query = `{
      author: __type(name: "Author") { description interfaces { name } fields { name } }
      binding: __type(name: "Binding") { kind enumValues { name } }
      keyless: __type(name: "Keyless") { name }
      __schema { queryType { fields { name args { name defaultValue type { kind ofType { name } } } } } }
    }`;
    const named = (names: string) => names.split(" ").map((name) => ({ name }));
    expect((await ask(emulator, query)).data).toEqual({
      author: {
        description: "Who writes",
        interfaces: named("Node"),
        fields: named(
          "nodeId id fullName birthday secret bookCollection tomeCollection",
        ),
      },
      binding: { kind: "ENUM", enumValues: named("HARD paper") },
      keyless: null,
      __schema: {
        queryType: {
          fields: expect.arrayContaining([
            {
              name: "addUp",
              args: [
                {
                  name: "firstTerm",
                  defaultValue: null,
                  type: { kind: "NON_NULL", ofType: { name: "Int" } },
                },
                {
                  name: "secondTerm",
                  defaultValue: "10",
                  type: { kind: "SCALAR", ofType: null },
                },
              ],
            },
          ]),
        },
      },
    });
  });

  test("is off, like inflection, unless asked for", async ({ sandbox }) => {
    await sandbox.sql("comment on schema public is null");
    const query =
      "{ __schema { description } authorByPk(id: 1) { full_name } }";
    expect(await ask(sandbox, query)).toEqual({
      data: { authorByPk: { full_name: "Asha" } },
      errors: [{ message: 'Unknown field "__schema" on type Query' }],
    });
  });

  test("a bad directive is named", async ({ sandbox }) => {
    await sandbox.sql(`comment on table cover is '@graphql({"max_rows": -1})'`);
    expect((await ask(sandbox, "{ __typename }")).errors).toEqual([
      { message: expect.stringContaining("check comment directives") },
    ]);
  });
});

describe("refusals", () => {
  const books = (args: string) => `{ bookCollection(${args}) { totalCount } }`;
  const cursor = `"${token("[1]")}"`;

  test.for([
    ["{ bookCollection {", "query parse error"],
    ["{ a } { b }", "Anonymous operations must be the only defined operation"],
    ["query A { a } query A { b }", "Operation names must be unique"],
    ["query A { a } query B { b }", "Operation not found"],
    ["subscription { a }", "Subscriptions are not supported"],
    [
      "{ ...A } fragment A on Query { ...A }",
      "Found a cycle between fragments",
    ],
    ["{ ...A } fragment A on Book { id }", "no fragment named A on type Query"],
    ["{ a: node a: twice }", "Fields `twice` and `node` are different"],
    ["{ a(x: 1) a(x: 2) }", "Two fields named `a` have different arguments"],
    ["{ a @defer }", "Unknown directive defer"],
    ["{ a @skip(if: $x) }", 'Value for "if" in @skip directive is required'],
    ["{ twice(n: 1) }", 'Unknown field "twice" on type Query'],
    ["{ keylessCollection }", 'Unknown field "keylessCollection"'],
    ["{ addUp }", "Invalid input for NonNull type"],
    ["{ bookByPk { id } }", "Missing primary key column(s): id"],
    ['{ node(nodeId: "?") { nodeId } }', "nodeId argument. Error 2"],
    ["{ coverCollection { totalCount } }", "unknown field in connection"],
    ["{ coverCollection { aggregate } }", "enable the aggregate directive"],
    ["{ coverCollection { edges { node } } }", "syntax error"],
    ["{ bookByPk(id: 1) { bound } }", "invalid return type from function"],
    ["{ stampByPk(stampId: 1) { nodeId } }", ".stampid does not exist"],
    [
      "{ booksTagged(anyOf: [], filter: {id: {eq: $id}}) { totalCount } }",
      "Encountered `Absent` value",
    ],
    [books("limit: 1"), 'Input contains extra keys ["limit"]'],
    [books("first: -1"), "`first` must be an unsigned integer"],
    [books('first: "1"'), "Invalid input for Int type"],
    [books("first: 1, last: 1"), 'only one of "first" and "last"'],
    [books(`first: 1, before: ${cursor}`), '"first" may only be used with'],
    [books("last: 1, offset: 1"), '"offset" may only be used with'],
    [books('after: "?"'), "Failed to decode cursor, error 1"],
    [books(`after: "${token("[1, 2]")}"`), "orderBy clause incompatible"],
    [books("filter: {price: {eq: 1.5}}"), "BigFloat type. String required"],
    [books("filter: {binding: {eq: SOFT}}"), "Invalid input for Binding type"],
    [books("filter: {details: {is: NULL}}"), 'extra keys ["details"]'],
    [
      books('filter: {sold: {eq: "x"}}'),
      "invalid input syntax for type bigint",
    ],
    [
      books(`filter: {nodeId: {eq: "${token('["public", "cover", 1]')}"}}`),
      "nodeId belongs to a different collection",
    ],
  ])("%s", async ([query, message], { emulator }) => {
    const { data, errors } = await ask(emulator, query!);
    expect(errors).toEqual([{ message: expect.stringContaining(message!) }]);
    expect(data ?? null).toBeNull();
  });

  const times = (count: number, text: (at: number) => string) =>
    Array.from({ length: count }, (_, at) => text(at)).join(" ");

  test("a row may have over 50 fields, but not in ByPk", async ({
    emulator,
  }) => {
    const fields = times(51, (at) => `f${at}: id`);
    const listed = `{ bookCollection(first: 1) { edges { node { ${fields} } } } }`;
    expect((await ask(emulator, listed)).data).toMatchObject({
      bookCollection: edges({ f0: 1, f50: 1 }),
    });
    expect(await ask(emulator, `{ bookByPk(id: 1) { ${fields} } }`)).toEqual(
      failed("cannot pass more than 100 arguments to a function"),
    );
  });

  const chain = (count: number, body: (next: string) => string) =>
    `{ ...F0 } ${times(count, (at) => `fragment F${at} on Query { ${body(`...F${at + 1}`)} }`)}
    fragment F${count} on Query { __typename }`;

  test.for<[string, string, object?]>([
    ["larger than 1 MB", `{ a }${" ".repeat(2 ** 20)}`],
    ["Recursion limit exceeded", "{ a ".repeat(51)],
    ["depth is greater than 50", chain(25, (next) => next)],
    ["more than 10000 fields", chain(20, (next) => `${next} ${next}`)],
    [
      "more than 100 levels",
      books("filter: $deep"),
      { deep: JSON.parse(`${'{"not":'.repeat(110)}{}${"}".repeat(110)}`) },
    ],
    [
      "more than 100 keys",
      books(`orderBy: [${times(100, () => "{id: AscNullsLast}")}]`),
    ],
    [
      "more than 500000 values",
      books(`filter: {or: [${times(600, () => "{id: {in: $ids}}")}]}`),
      { ids: Array(1000).fill(null) },
    ],
  ])("a limit: %s", async ([message, query, variables], { emulator }) => {
    expect((await ask(emulator, query, { variables })).errors).toEqual([
      { message: expect.stringContaining(message) },
    ]);
  });
});

describe("the extension", () => {
  const OFF = { errors: [{ message: "pg_graphql extension is not enabled." }] };
  const ON = { data: { __typename: "Query" } };

  test("resolves in the caller's transaction", async ({ sandbox }) => {
    const client = await connect(sandbox.dbUrl);
    const resolve = (query: string) =>
      value(client, "select graphql.resolve($1)", [query]);
    const count = "{ shelfCollection { edges { node { id } } } }";
    await client.query("begin; create table shelf (id int primary key)");
    const add =
      "mutation { insertIntoShelfCollection(objects: {id: 1}) { affectedCount } }";
    await resolve(add);
    expect(await resolve(add)).toEqual(
      failed('duplicate key value violates unique constraint "shelf_pkey"'),
    );
    expect(await resolve(count)).toEqual({ data: { shelfCollection: ids(1) } });
    expect((await ask(sandbox, count)).data).toBeNull();
    await client.query("rollback");
    expect((await resolve(count)).data).toBeNull();
  });

  test("is off until created, and in data that lacks its functions it is completed", async () => {
    const workspace = new Workspace({ "migrations/1_none.sql": "" });
    const server = await workspace.serve();
    const states = [await ask(server, "{ __typename }")];
    for (const verb of ["create", "drop", "create"]) {
      await server.sql(`${verb} extension pg_graphql`);
      states.push(await ask(server, "{ __typename }"));
    }
    expect(states).toEqual([OFF, ON, OFF, ON]);

    const url = server.dbUrl.replace("//postgres", "//supabase_admin");
    const superuser = await connect(url);
    await superuser.query("alter function graphql.resolve rename to lost");
    await server.stop();
    expect(await ask(await workspace.serve(), "{ __typename }")).toEqual(ON);
  });

  test("data opens even if its own function is in the way of that", async () => {
    const workspace = new Workspace({
      "migrations/1_on.sql": "create extension pg_graphql",
    });
    const server = await workspace.serve();
    const url = server.dbUrl.replace("//postgres", "//supabase_admin");
    await (
      await connect(url)
    ).query(`
      alter function graphql.resolve rename to lost;
      drop function graphql_public.graphql;
      create function graphql_public.graphql(a text, b text, c jsonb, d jsonb) returns int return 7`);
    await server.stop();
    const reopened = await connect((await workspace.serve()).dbUrl);
    const call = "select graphql_public.graphql(null, null, null, null)";
    expect(await value(reopened, call)).toBe(7);
  });
});
