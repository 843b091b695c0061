// Project files as editors, Windows and spreadsheets save them.
import { describe, expect, test } from "vitest";
import { Workspace, type Files } from "../harness/index.js";

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each(
  Object.entries({
    "a byte-order mark": (text: string) => `\ufeff${text}`,
    CRLF: (text: string) => text.replaceAll("\n", "\r\n"),
    "UTF-16 LE": (text: string) => utf16(text.replaceAll("\n", "\r\n")),
    "UTF-16 BE": (text: string) => utf16(text).swap16(),
  }),
)("files with %s load as clean ones do", async (_, save) => {
  const clean = {
    ".env": "SITE=http://localhost:4000\n",
    "config.toml": '[auth]\nsite_url = "env(SITE)"\n',
    "users.toml":
      '[[user]]\nemail = "ada@example.com"\npassword = "ada-password"\n',
    "migrations/1_t.sql":
      "create table t (a text);\ncreate table u (a text);\n",
    "seed.sql":
      "insert into t values ('₹\n1');\ncopy t from stdin;\ncopied\n\\.\n",
    "rows/t.csv": 'a\n"é\n2"\n',
    "rows/u.json": '[\n{"a": "ü"}\n]\n',
  };
  const saved = Object.entries(clean).map(([name, text]) => [name, save(text)]);
  const server = await new Workspace(Object.fromEntries(saved)).serve();
  expect(server.status.site_url).toBe("http://localhost:4000");
  const rows = await server.sql(
    "table t union all table u union all select email from auth.users",
  );
  expect(rows.map(({ a }) => a)).toEqual([
    "₹\n1",
    "copied",
    "é\n2",
    "ü",
    "ada@example.com",
  ]);
});

test.each(
  Object.entries({
    "Latin-1": [Buffer.from("select 1;\nselect 'é';", "latin1"), 2],
    "UTF-16 with no byte-order mark": [Buffer.from("select 1;", "utf16le"), 1],
  }),
)("a file in %s is refused, with its line", async (_, [seed, line]) => {
  await expect(new Workspace({ "seed.sql": seed }).serve()).rejects.toThrow(
    `seed.sql:${line}: this line is not text in UTF-8`,
  );
});

const columns =
  "id serial primary key, full_name text not null, rent numeric, since date, tags text[]";

/** Loads `rows/` and runs a query, without storing anything. */
function load(files: Files, schema: string, query: string) {
  return new Workspace({ "migrations/1_t.sql": schema, ...files }).run([
    "sql",
    "-o",
    "json",
    "-c",
    query,
  ]);
}

describe("rows/", () => {
  test("reads each form of the same sheet alike", async () => {
    const forms = {
      "plain.csv":
        "id,full_name,rent,since\n1,Rao,1234.5,2024-01-02\n2,Iyer,,2024-03-31\n",
      "semicolons.csv":
        "id;full_name;rent;since\n1;Rao;1.234,5;02.01.2024\n2;Iyer;;31.03.2024\n",
      "tabs.tsv":
        "id\tfull_name\trent\tsince\n1\tRao\t1,234.5\t1/2/2024\n2\tIyer\t\t3/31/2024\n",
      "titled.csv":
        "Tenants 2024,,,\n,,,\n ID , Full Name,RENT,Since,\n\n1,Rao,1234.5,2024-01-02,\n,,,,\n2,Iyer,,2024-03-31,\n\n",
      "typed.csv":
        'id, full_name, rent, since\n1, "Rao", 1234.5, 2024-01-02\n2, Iyer, , 2024-03-31\n',
      "untidy.csv":
        'Tenants,2024\nid,  full_name, rent, since\n1,  "Rao" ,1234.5, 2024-01-02\n2,   Iyer,, 2024-03-31\n',
      "quoted.csv":
        '"id","full_name","rent","since"\n"1","Rao","1234.5","2024-01-02"\n"","","",""\n,,,\n"2","Iyer","","2024-03-31"\n',
      "trailing.csv":
        "id, full_name, rent, since,\n1, Rao, 1234.5, 2024-01-02,\n2, Iyer, , 2024-03-31,\n",
      "hinted.csv":
        "sep=;\nid;full_name;rent;since\n1;Rao;1234,5;2024-01-02\n2;Iyer;;2024-03-31",
      "dashboard_rows.csv":
        'id,full_name,rent,since,tags\n1,Rao,1234.5,2024-01-02,"[""a""]"\n2,Iyer,null,2024-03-31,\n',
      "array.json":
        '[{"id":1.0,"full_name":"Rao","rent":1234.5,"since":"2024-01-02","tags":["a"]},{"Full Name":"Iyer","rent":null,"since":"2024-03-31"}]',
    };
    const tables = Object.keys(forms).map((name) =>
      name.replace(/(_rows)?\..*/, ""),
    );
    const { stdout, stderr } = await load(
      Object.fromEntries(
        Object.entries(forms).map(([name, text]) => [`rows/${name}`, text]),
      ),
      tables.map((table) => `create table "${table}" (${columns});`).join("\n"),
      tables
        .map((table) => `select id, full_name, rent, since from "${table}";`)
        .join("\n"),
    );
    expect(stderr).toBe("");
    const expected = [
      { id: 1, full_name: "Rao", rent: 1234.5, since: "2024-01-02" },
      { id: 2, full_name: "Iyer", rent: null, since: "2024-03-31" },
    ];
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual(tables.map(() => expected));
  });

  test("loads parents first, keeps text as it is, and moves sequences on", async () => {
    const { stdout } = await load(
      {
        "rows/a.csv": "id,z,boss,code\n7,1,8, 007 \n8,1,,null\n",
        "rows/other.z.csv": "id\n1\n",
      },
      `create schema other; create table other.z (id int primary key);
       create table a (id int generated always as identity primary key, z int references other.z, boss int references a, code text);`,
      "insert into a default values; select id, code from a order by id",
    );
    expect(JSON.parse(stdout)).toEqual([
      { id: 7, code: " 007 " },
      { id: 8, code: "null" },
      { id: 9, code: null },
    ]);
  });

  test("reads money with either decimal mark", async () => {
    const amounts = ["12,50", "1,250", "$1,234.50", "($3.00)", "12,34,567.5"];
    const { stdout } = await load(
      { "rows/t.csv": `a\n"${amounts.join('"\n"')}"` },
      "create table t (a money)",
      "select array_agg(a::numeric) as all from t",
    );
    expect(JSON.parse(stdout)[0].all).toEqual([
      12.5, 1250, 1234.5, -3, 1234567.5,
    ]);
  });

  test("reads two quotes as empty text, unless every field is quoted", async () => {
    const { stdout } = await load(
      {
        "rows/t.csv": 'id,a,b\n1,"",""\n2,,\n',
        "rows/u.csv": '"id","a","b"\n"3","",""\n',
        "rows/v.csv": 'a\n""\n',
      },
      `create table t (id int, a text not null default 'x', b text);
       create table u (like t including all); create table v (like t including all)`,
      "select array_agg(r::text) as all from (table t union all table u union all table v) r",
    );
    expect(JSON.parse(stdout)[0].all).toEqual([
      '(1,"","")',
      "(2,x,)",
      "(3,x,)",
      '(,"",)',
    ]);
  });

  describe("for a table that a sign-up trigger fills", () => {
    const id = "00000000-0000-4000-8000-000000000001";
    const loadProfiles = (rows: string) =>
      load(
        {
          "users.toml": `[[user]]\nid = "${id}"\nemail = "a@example.com"`,
          "rows/profiles.csv": `id,name\n${rows}`,
        },
        `create table profiles (id uuid primary key references auth.users, name text, plan text);
         create function welcome() returns trigger language plpgsql security definer as $$
           begin insert into public.profiles(id, plan) values (new.id, 'free'); return new; end $$;
         create trigger welcome after insert on auth.users for each row execute function welcome();`,
        "select name, plan from profiles",
      );

    test("sets the values of the row that it made", async () => {
      const { stdout } = await loadProfiles(`${id},Rao`);
      expect(JSON.parse(stdout)).toEqual([{ name: "Rao", plan: "free" }]);
    });

    test("still refuses a key that the file repeats", async () => {
      const { stderr } = await loadProfiles(`${id},Rao\n${id},Iyer`);
      expect(stderr).toContain('column "id": duplicate key');
    });
  });

  test.each([
    ["7,10,Mine", '[{"id":7,"owner":10,"name":"Mine"}]'],
    ["1,20,Other", 'column "id": duplicate key'],
  ])(
    "a row %s never lands on a row that only shares its serial number",
    async (row, expected) => {
      const { stdout, stderr } = await load(
        {
          "seed.sql": "insert into u values (10)",
          "rows/t.csv": `id,owner,name\n${row}`,
        },
        `create table u (id int);
       create table t (id int generated by default as identity primary key, owner int unique, name text);
       create function fill() returns trigger language plpgsql as 'begin insert into t (owner) values (new.id); return new; end';
       create trigger fill after insert on u for each row execute function fill();`,
        "table t",
      );
      expect(stdout + stderr).toContain(expected);
    },
  );

  describe("for tables that refer to each other", () => {
    const loadTeams = (people: string) =>
      load(
        {
          "rows/teams.csv": "id,lead\n1,7",
          "rows/people.csv": `id,team,name\n${people}`,
        },
        `create table teams (id int primary key, lead int not null);
         create table people (id int primary key, team int not null references teams, name text);
         alter table teams add foreign key (lead) references people;`,
        "select name from teams join people on people.id = lead",
      );

    test("adds the rows together", async () => {
      const { stdout } = await loadTeams("7,1,D'Souza \\\n8,1,");
      expect(JSON.parse(stdout)).toEqual([{ name: "D'Souza \\" }]);
    });

    test("names the row that points nowhere", async () => {
      const { stderr } = await loadTeams("7,1,Rao\n8,2,Iyer");
      expect(stderr).toContain('rows/people.csv: row 3, column "team"');
    });
  });

  test.each([
    [
      "t.csv",
      "full_name,since\nRao,01/02/2024",
      'row 2, column "since": "01/02/2024" is ambiguous',
    ],
    [
      "t.csv",
      "full_name,since\nRao,31/01/24",
      'row 2, column "since": "31/01/24" does not say',
    ],
    [
      "t.csv",
      "full_name;rent\n\nRao;1.234",
      'row 3, column "rent": "1.234" could mean 1.234 or 1234',
    ],
    [
      "t.csv",
      'full_name,rent\nRao,"1,234"',
      'row 2, column "rent": "1,234" could mean',
    ],
    [
      "t.csv",
      "full_name,rent\nRao,1\nIyer,lots",
      'row 3, column "rent": invalid input syntax for type numeric',
    ],
    [
      "t.csv",
      "id,full_name\n1,Rao\n1,Iyer",
      'row 3, column "id": duplicate key',
    ],
    [
      "t.csv",
      "full_name,rant\nRao,1",
      'row 1, column "rant": table t has no such column',
    ],
    [
      "t.csv",
      "full_name,rent\nRao, A,1",
      "row 2: the header names 2 fields and this row has 3",
    ],
    [
      "t.csv",
      'full_name\n"Rao\nIyer\n',
      "row 2: a quote is opened and never closed",
    ],
    [
      "t.json",
      '[{"full_name":"Rao"},{"rent":1}]',
      'row 2, column "full_name": null value',
    ],
    ["u.csv", "a\n1", "there is no table u"],
  ])("refuses %s holding %j", async (name, text, message) => {
    const { code, stderr } = await load(
      { [`rows/${name}`]: text },
      `create table t (${columns})`,
      "table t",
    );
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`rows/${name}: ${message}`),
    ]);
  });
});
