import { expect } from "vitest";
import { send, test } from "./bookshop.js";

test.for([
  ["books?select=authors!nothing(id)", 400, "PGRST200"],
  ["books?select=numbers(n)", 400, "PGRST200"],
  ["books?select=authors(id", 400, "PGRST100"],
  ["transfers?select=shelves!leaves(id),shelves!arrives(id)", 400, "42712"],
  ["books?select=authors(isbn)", 400, "42703"],
  ["books?order=authors(name)", 400, "PGRST108"],
  ["authors?select=books(id)&order=books(id)", 400, "PGRST118"],
] as const)("refuses %s", async ([request, status, code], { sandbox }) => {
  expect(await send(sandbox, request)).toMatchObject({
    status,
    body: { code },
  });
});

test("a misspelt resource gets the nearest name", async ({ sandbox }) => {
  expect((await send(sandbox, "books?select=author(id)")).body).toMatchObject({
    hint: "Perhaps you meant 'authors' instead of 'author'.",
  });
});

test("two keys to one table are listed as candidates", async ({ sandbox }) => {
  expect(await send(sandbox, "transfers?select=shelves(id)")).toMatchObject({
    status: 300,
    body: {
      code: "PGRST201",
      details: [
        {
          cardinality: "many-to-one",
          relationship: "arrives using transfers(to_shelf) and shelves(id)",
        },
        {
          cardinality: "many-to-one",
          relationship: "leaves using transfers(from_shelf) and shelves(id)",
        },
      ],
      hint: expect.stringContaining("'shelves!arrives', 'shelves!leaves'"),
    },
  });
});

const ids = (...list: number[]) => list.map((id) => ({ id }));

test.for<[string, string, unknown]>([
  [
    "to one",
    "books?id=in.(1,4)&select=authors(name)&order=id",
    [{ authors: { name: "Asha" } }, { authors: null }],
  ],
  [
    "to many",
    "authors?select=books(id)&order=id&books.order=id",
    [{ books: ids(1, 2) }, { books: ids(3) }, { books: [] }],
  ],
  [
    "one to one",
    "authors?id=lt.3&select=biographies(born)&order=id",
    [{ biographies: { born: "1950-04-01" } }, { biographies: null }],
  ],
  [
    "many to many",
    "books?id=eq.1&select=shelves(id)&shelves.order=id.desc",
    [{ shelves: ids(2, 1) }],
  ],
  [
    "through a named junction",
    "shelves?id=eq.2&select=books!placements(id)",
    [{ books: ids(1) }],
  ],
  [
    "itself",
    "authors?id=lt.3&select=mentor:mentor_id(id),pupils:authors(id)&order=id&pupils.order=id",
    [
      { mentor: null, pupils: ids(2, 3) },
      { mentor: { id: 1 }, pupils: [] },
    ],
  ],
  [
    "by hint, column and constraint",
    "transfers?select=a:shelves!leaves(id),b:shelves!to_shelf(id),from_shelf(id),arrives(id)",
    [{ a: { id: 1 }, b: { id: 2 }, from_shelf: { id: 1 }, arrives: { id: 2 } }],
  ],
  [
    "from a view",
    "titles?book=eq.3&select=authors(id),shelves(id)",
    [{ authors: { id: 2 }, shelves: ids(1) }],
  ],
  [
    "to a view",
    "authors?id=eq.2&select=titles(book)",
    [{ titles: [{ book: 3 }] }],
  ],
  [
    "by a function",
    "authors?id=neq.2&select=dearest_book(id)&order=id",
    [{ dearest_book: { id: 1 } }, { dearest_book: null }],
  ],
  [
    "nested",
    "shelves?id=eq.2&select=books(authors(books(id)))&books.authors.books.id=gt.1",
    [{ books: [{ authors: { books: ids(2) } }] }],
  ],
  [
    "with a filter that keeps parents",
    "books?id=gt.2&select=authors(id)&authors.id=eq.1",
    [{ authors: null }, { authors: null }],
  ],
  [
    "with a logic tree",
    "authors?id=eq.1&select=books(id)&books.or=(id.eq.2,id.eq.3)",
    [{ books: ids(2) }],
  ],
  [
    "with a window",
    "authors?id=eq.1&select=books(id)&books.order=price&books.limit=1&books.offset=1",
    [{ books: ids(1) }],
  ],
  [
    "inner, to many",
    "authors?select=id,books!inner(id)&books.price=gt.300",
    [{ id: 2, books: ids(3) }],
  ],
  [
    "inner, to one, only to filter",
    "books?select=id,authors!inner()&authors.name=eq.Asha&order=id",
    ids(1, 2),
  ],
  ["where none exists", "authors?select=id,books()&books=is.null", ids(3)],
  [
    "where either exists",
    "authors?select=id,books(),biographies()&books.id=eq.3&or=(books.not.is.null,biographies.not.is.null)&order=id",
    ids(1, 2),
  ],
  [
    "and sorts by it",
    "books?select=id,authors(name)&order=authors(name).desc.nullslast,id&limit=1",
    [{ id: 3, authors: { name: "Bilal" } }],
  ],
  [
    "spread, to one",
    "books?id=in.(1,4)&select=id,...authors(by:name,...biographies(born))&order=id",
    [
      { id: 1, by: "Asha", born: "1950-04-01" },
      { id: 4, by: null, born: null },
    ],
  ],
  [
    "spread, to many",
    "authors?id=neq.2&select=...books(id,binding)&order=id&books.order=price",
    [
      { id: [2, 1], binding: ["paper", "cloth"] },
      { id: [], binding: [] },
    ],
  ],
  [
    "a bare count",
    "authors?select=books(count)&order=id",
    [2, 1, 0].map((count) => ({ books: [{ count }] })),
  ],
])("embeds %s", async ([, request, rows], { sandbox }) => {
  expect((await send(sandbox, request)).body).toEqual(rows);
});

test.for([
  ["authors?select=books!inner(id)&books.in_print=is.false", "0-0/1"],
  ["authors?select=books(id)&books=not.is.null", "0-1/2"],
  ["authors?select=books(id)&books.id=eq.0", "0-2/3"],
] as const)(
  "counts the parents of %s",
  async ([request, range], { sandbox }) => {
    const { headers } = await send(sandbox, request, { prefer: "count=exact" });
    expect(headers["content-range"]).toBe(range);
  },
);

test("deep nesting is served up to a limit, and refused beyond it", async ({
  sandbox,
}) => {
  const chain = (depth: number) =>
    `authors?id=eq.3&select=${"authors(".repeat(depth)}id${")".repeat(depth)}`;
  expect((await send(sandbox, chain(32))).body).toEqual([{ authors: [] }]);
  expect((await send(sandbox, chain(33))).body).toMatchObject({
    code: "PGRST100",
  });
  const tests = Array.from(
    { length: 20 },
    (_, depth) => `&${"authors.".repeat(depth)}authors=is.null`,
  );
  expect((await send(sandbox, chain(20) + tests.join(""))).body).toMatchObject({
    code: "54001",
  });
});

test("max_rows caps each embedded list", async ({ sandbox }) => {
  await sandbox.sql(
    "insert into books (title, author_id) select n, 3 from numbers",
  );
  const { body } = await send(sandbox, "authors?id=eq.3&select=books(id)");
  expect(body).toEqual([{ books: Array(8).fill(expect.anything()) }]);
});

test("a filter that names an aliased resource by its table is deprecated, and can be forbidden", async ({
  sandbox,
}) => {
  const byTable = "books?select=writer:authors(id)&authors.id=eq.1";
  expect((await send(sandbox, byTable)).headers.warning).toBe(
    '299 PostgRESTv16.6 "Embedded resource was referenced by relation name even though it has an alias. This is deprecated and will stop working in a future release. Update `authors` to `writer` in query string filters, orders or limits."',
  );
  const byAlias = await send(sandbox, byTable.replace("&authors", "&writer"));
  expect(byAlias.headers).not.toHaveProperty("warning");

  await sandbox.sql(
    "alter role authenticator set pgrst.url_use_legacy_target_names = false",
  );
  expect((await send(sandbox, byTable)).body).toMatchObject({
    code: "PGRST108",
    details: "Target names are not allowed in filters if they have an alias",
    hint: "Change 'authors' to 'writer' in filters, orders or limits.",
  });
  const twice =
    "books?select=writer:authors(id),authors(id)&authors.id=eq.0&id=eq.1";
  expect((await send(sandbox, twice)).body).toEqual([
    { writer: { id: 1 }, authors: null },
  ]);
});

test("an embedded list is printed as jsonb is, whatever its columns", async ({
  sandbox,
}) => {
  await sandbox.sql(String.raw`
    create table boxes (id int primary key);
    create table contents (box int references boxes, "a ""key""" text, z json, at timestamptz,
      amount numeric, ratio float8, tags text[], kind oid, code uuid, inner_box boxes, ok bool);
    insert into boxes values (1), (2);
    insert into contents values
      (1, e'line\n', '{"bb" : 1.50e1, "a":2, "a": 3}', 'epoch', 1.50, 1e21, '{{a},{null}}', 7,
        gen_random_uuid(), '(5)', true),
      (1, null, 'null', 'infinity', 'NaN', '-0', '{}', null, null, null, null)`);
  const [expected] = await sandbox.sql<{ list: string }>(
    "select jsonb_agg(contents)::text as list from contents",
  );
  expect((await send(sandbox, "boxes?select=contents(*)")).text).toBe(
    `[{"contents":${expected!.list}}, \n {"contents":[]}]`,
  );
});
