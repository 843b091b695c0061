// Statements whose memory dwarfs their input. Each would take from 25 MB to
// more than any machine has, and must be refused before it takes it.
import { readFileSync, writeFileSync } from "node:fs";
import type { LaunchedEmulator } from "supabase-emulator";
import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import { hasLinuxTools } from "../harness/system.js";
import { connect, value } from "../wire/client.js";

const test = testOn({
  "migrations/1_memory.sql": `
    create extension citext; create extension hstore; create extension ltree;
    create extension pg_trgm; create extension fuzzystrmatch; create extension postgis;
    create table kept (texts text[], document jsonb);
    create function many(piece text) returns text language sql
      return repeat(piece, 1000000 / length(piece));
    create function numbers() returns text language sql return '[' || many('1,') || '1]';
    create function quoted(depth int) returns record language plpgsql as $$
      declare r record;
      begin
        select '"' into r;
        for i in 1..depth loop select r as inner into r; end loop;
        return r;
      end $$;
    alter role service_role set max_statement_memory = '3MB';`,
});

const options = "-c max_statement_memory=3MB";
const MOST_MEGABYTES = 16;

/** Runs `work`, and fails if the server's memory rose far above the limit. */
async function withinLimit(server: LaunchedEmulator, work: () => unknown) {
  if (!hasLinuxTools) return void (await work());
  const folder = `/proc/${server.process.pid}`;
  const peak = () => {
    const status = readFileSync(`${folder}/status`, "utf8");
    return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;
  };
  // This lowers the peak to the present size.
  writeFileSync(`${folder}/clear_refs`, "5");
  const before = peak();
  await work();
  expect(peak() - before).toBeLessThan(MOST_MEGABYTES);
}

const doubling = (declaration: string, step: string) =>
  `do $$ declare ${declaration}; begin loop ${step}; end loop; end $$`;
const copies = (text: string) => Array(100).fill(text).join();
const large = "(select many('x') x offset 0) large";
const zeros = "to_jsonb(array_fill(0, '{10000}'))";

test.for([
  "select string_to_array(many(','), ',')",
  "select string_to_array(many('a'), null)",
  "select string_to_table(many(','), ',')",
  "select regexp_split_to_array(many('a'), '')",
  "select regexp_matches(many('a'), '(a)', 'g')",
  `select regexp_match(left(many('a'), 9999), repeat('(', 99) || 'a*' || repeat(')', 99)) from generate_series(1, 999)`,
  "select 'a' ~ many('a')",
  "select replace(left(many('a'), 999)::citext, 'a', many('b')::citext)",
  "select parse_ident(many('a.') || 'a')",
  "select initcap(many('a '))",
  "select normalize(many('ﷺ'), nfkd)",
  "select lpad('', 100000000, '😀')",
  "select repeat('x', 200000000)",
  "select word_similarity('a', many('a '))",
  "select to_char(now(), many(' '))",
  "select to_char(1, many(' '))",
  "select numbers()::jsonb",
  "select numbers()::json::jsonb",
  "select numbers() is json",
  "select pg_input_is_valid(numbers(), 'jsonb')",
  "select json_array_elements(numbers()::json)",
  "select json_strip_nulls(numbers()::json)",
  `select json_each(('{' || many('"":1,') || '"":1}')::json)`,
  "select json_populate_recordset(null::auth.users, ('[' || repeat('{},', 99999) || '{}]')::json)",
  "select jsonb_pretty((repeat('[', 999) || repeat('1,', 50000) || '1' || repeat(']', 999))::jsonb)",
  `select jsonb_path_query(${zeros}, '$[${copies("0 to last")},${copies("0 to last")}]')`,
  `select jsonb_path_query_array(to_jsonb(array[many('x')]), '$[${copies("0")}]')`,
  "select ('{' || many('1,') || '1}')::int[]",
  "select ('{' || many('(,),') || '(,)}')::int4multirange",
  "select array_fill(0, '{16000000}')",
  "select array_fill('a'::text, '{100}')::char(10000000)[]",
  "select array_replace(array_fill('a'::text, '{9999}'), 'a', many('x'))",
  "select array_agg(x) from generate_series(1, 9999), " + large,
  "select array(select x from generate_series(1, 9999)) from " + large,
  `select array[${copies("x")}] from ${large}`,
  `select row(${copies("x")})::text from ${large}`,
  `select to_jsonb(row(${copies("x")})) from ${large}`,
  `select to_json(row(${copies("x")})) from ${large}`,
  `select hstore(row(${copies("x")})) from ${large}`,
  `select pg_column_size(row(${copies("x")})) from ${large}`,
  `select ${copies("x || 'y'")} from ${large}`,
  "select quoted(40)::text",
  "select format('%s', quoted(40))",
  "do $$ begin raise notice '%', quoted(40); end $$",
  "do $$ begin perform quoted(40)::text; exception when others then null; end $$",
  "copy (select quoted(40)) to stdout",
  `copy (select x from generate_series(1, 9999), ${large}) to stdout`,
  "select many('a=>b,')::hstore",
  "select many('a.')::lquery",
  "select to_tsvector(many('a '))",
  "select to_tsvector(many('a-'))",
  "select plainto_tsquery(many('a '))",
  "select ts_headline(left(many('b '), 9999), 'b', 'HighlightAll=true, StartSel=' || many('x'))",
  "select ts_headline(left(many('b '), 9999), (repeat('b | ', 999) || 'b')::tsquery)",
  "select ('MULTIPOINT(' || many('0 0,') || '0 0)')::geometry",
  "select st_geomfromgeojson(numbers())",
  "do $$ begin execute many('select;'); end $$",
  "select to_regtype(many('a,'))",
  "select has_table_privilege('kept', many(','))",
  "select (many('a.') || 'a')::regconfig",
  doubling("a int[] := '{1}'", "a := a || a"),
  doubling("j jsonb := '1'", "j := jsonb_build_array(j, j)"),
  doubling("j jsonb := '1'", "j := to_jsonb(array[j, j])"),
  doubling("j jsonb := '[1]'", "j := jsonb_set(j, '{9999}', j)"),
  doubling("j jsonb := '[1]'", "j := jsonb_insert(j, '{0}', j)"),
  doubling("j jsonb := '[]'", "j[jsonb_array_length(j)] := j"),
  doubling("r record := row(1)", "select r as a, r as b into r"),
  "do $$ declare a int[]; begin a[1] := 1; a[16000000] := 1; end $$",
  "do $$ declare j jsonb := '[]'; begin j[16000000] := '1'; end $$",
  `do $$ declare a text[]; x text := many('x'); begin
     for i in 1..999 loop a[i] := x; end loop; insert into kept values (a); end $$`,
])("refused: %s", async (sql, { emulator }) => {
  const client = await connect(emulator.dbUrl, { options });
  await withinLimit(emulator, () =>
    expect(client.query(sql)).rejects.toMatchObject({
      code: expect.stringMatching(/53200|54000/),
    }),
  );
  expect(await value(client, "select count(*) from kept")).toBe("0");
});

test.for<[string, unknown]>([
  ["split_part(many(',') || 'z', ',', -1)", "z"],
  ["length(replace(many('a'), 'a', ''))", 0],
  ["many('a ')::tsvector::text", "'a'"],
  ["soundex(many('ab'))", "A111"],
  ["similarity(left(many('ab '), 90000), 'ab')", 1],
  ["quoted(2)::text", String.raw`("(""("""""""""""""""")"")")`],
])("answered: %s", async ([expression, answer], { emulator }) => {
  const client = await connect(emulator.dbUrl, { options });
  await withinLimit(emulator, async () =>
    expect(await value(client, `select ${expression}`)).toBe(answer),
  );
});

test("a parameter is read within the limit", async ({ emulator }) => {
  const client = await connect(emulator.dbUrl, { options });
  const document = Array(200_000).fill(1);
  await withinLimit(emulator, async () => {
    await expect(
      client.query("select $1::jsonb is null", [JSON.stringify(document)]),
    ).rejects.toMatchObject({ code: "53200" });
  });
  const { error } = await emulator.admin().from("kept").insert({ document });
  expect(error?.code).toBe("53200");
});

test("a message is parsed within the limit", async ({ emulator }) => {
  const client = await connect(emulator.dbUrl, { options });
  await withinLimit(emulator, () =>
    expect(client.query("select;".repeat(200_000))).rejects.toMatchObject({
      code: "53200",
    }),
  );
});

test("a select list has at most 1,664 entries", async ({ sandbox }) => {
  const stars = `select ${Array(832).fill("*")}`;
  expect(await sandbox.sql(`${stars} from kept`)).toEqual([]);
  await expect(sandbox.sql(`${stars}, 1 from kept`)).rejects.toMatchObject({
    code: "54011",
    message: "target lists can have at most 1664 entries",
  });
});

test("a row too large to send is refused", async ({ emulator }) => {
  const client = await connect(emulator.dbUrl);
  const sql =
    "select x, x, x from (select repeat('x', 100000000) x offset 0) large";
  const tooLarge = { message: "the result is larger than 256 MB" };
  await expect(client.query(sql)).rejects.toMatchObject(tooLarge);
  expect(await value(client, "select 1")).toBe(1);
});
